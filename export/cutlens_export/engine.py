"""Running a .pte in the ExecuTorch runtime."""

from collections.abc import Callable, Sequence
from importlib.metadata import version

import torch
from torch import Tensor

from cutlens_export.manifest import Output
from cutlens_export.quiet import quietly
from cutlens_export.verdict import Outputs
from cutlens_training.photos.framing import Pixels

RUNTIME_VERSION = version("executorch").partition("+")[0]


def load_forward(program: bytes, threads: int | None) -> Callable[[list[Tensor]], list[Tensor]]:
    with quietly():
        from executorch.extension.pybindings import portable_lib
        from executorch.runtime import Runtime, Verification

        if threads:
            # There is one pool for the process, and a method binds to it as it loads.
            portable_lib._unsafe_reset_threadpool(threads)
        loaded = Runtime.get().load_program(program, verification=Verification.InternalConsistency)
        loaded.load_method("forward")
    # Through the program, which keeps the method and its bytes alive.
    return lambda inputs: loaded.load_method("forward").execute(inputs)


class ExecuTorchEngine:
    def __init__(
        self, program: bytes, outputs: Sequence[Output], threads: int | None = None
    ) -> None:
        self._names = [output.name for output in outputs]
        self._forward = load_forward(program, threads)

    def run(self, pixels: Pixels) -> Outputs:
        tensors = self._forward([torch.from_numpy(pixels)[None].contiguous()])
        return {name: t.numpy().ravel() for name, t in zip(self._names, tensors, strict=True)}
