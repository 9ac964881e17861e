"""TorchScript, the studies' format: for PyTorch and LibTorch, and for the lite interpreter."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.jit.mobile import _load_for_lite_interpreter

from cutlens_export.deployment import Deployment
from cutlens_export.formats.base import METADATA_KEY, Format, Opened, Save
from cutlens_export.graph import run_on_pixels
from cutlens_export.quiet import quietly

_EXTRA_FILE = f"{METADATA_KEY}.json"
_FLOAT_ONLY = {"auto": ("fp32",), "fp32": ("fp32",)}


def _convert(deployment: Deployment, _: Sequence[str], lite: bool) -> Iterator[tuple[str, Save]]:
    with quietly(), torch.no_grad():
        graph = deployment.graph
        # Frozen, it drops the weights that only training reads.
        traced = torch.jit.freeze(torch.jit.trace(graph, graph.example_input(), check_trace=False))

    def save(path: Path, metadata: str) -> None:
        write = traced._save_to_buffer_for_lite_interpreter if lite else traced.save_to_buffer
        saved = io.BytesIO(write(_extra_files={_EXTRA_FILE: metadata}))
        with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as target:
            for member in source.infolist():
                # The optional debug records hold the paths of this machine's source files.
                if not member.filename.endswith(".debug_pkl"):
                    target.writestr(member.filename, source.read(member), member.compress_type)

    yield "fp32", save


def _open(path: Path, load: Callable[[Any], Any]) -> Opened:
    with path.open("rb") as file:
        module = load(file)
    with zipfile.ZipFile(path) as archive:
        name = next(name for name in archive.namelist() if name.endswith(f"/extra/{_EXTRA_FILE}"))
        return Opened(archive.read(name).decode(), partial(run_on_pixels, module))


FORMATS = tuple(
    Format(
        suffix=suffix,
        precisions=_FLOAT_ONLY,
        convert=partial(_convert, lite=lite),
        open=partial(_open, load=_load_for_lite_interpreter if lite else torch.jit.load),
    )
    for suffix, lite in ((".pt", False), (".ptl", True))
)
