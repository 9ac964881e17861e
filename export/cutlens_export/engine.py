"""Running a .pte in the ExecuTorch runtime."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version

import torch
from torch import Tensor

from cutlens_export.quiet import quietly
from cutlens_export.verdict import Outputs
from cutlens_training.photos.framing import Pixels

RUNTIME_VERSION = version("executorch").partition("+")[0]
# A method has one arena for its tensors, and all methods share one pool of threads.
_ONE_AT_A_TIME = threading.Lock()


def load_forward(program: bytes, threads: int | None) -> Callable[[list[Tensor]], list[Tensor]]:
    with quietly():
        from executorch.extension.pybindings import portable_lib
        from executorch.runtime import Runtime, Verification

        _size_the_pool_like_torchs()
        if threads:
            # There is one pool for the process, and a method binds to it as it loads.
            portable_lib._unsafe_reset_threadpool(threads)
        loaded = Runtime.get().load_program(program, verification=Verification.InternalConsistency)
        loaded.load_method("forward")
    # Through the program, which keeps the method and its bytes alive.
    return lambda inputs: loaded.load_method("forward").execute(inputs)


@cache
def _size_the_pool_like_torchs() -> None:
    """Once, so that OMP_NUM_THREADS holds here too: spare threads spin on a busy machine."""
    from executorch.extension.pybindings import portable_lib

    portable_lib._unsafe_reset_threadpool(torch.get_num_threads())


class ExecuTorchEngine:
    def __init__(self, program: bytes, names: Sequence[str], threads: int | None = None) -> None:
        self._names = names
        self._forward = load_forward(program, threads)

    def run(self, pixels: Pixels) -> Outputs:
        with _ONE_AT_A_TIME:
            tensors = self._forward([torch.from_numpy(pixels)[None].contiguous()])
            return {name: t.numpy().flatten() for name, t in zip(self._names, tensors, strict=True)}
