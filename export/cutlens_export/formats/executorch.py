"""A bare ExecuTorch program, whose metadata is a constant method."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from executorch.runtime import Runtime

from cutlens_export.deployment import Deployment
from cutlens_export.engine import ExecuTorchEngine
from cutlens_export.formats.base import METADATA_KEY, Format, Opened, Save
from cutlens_export.graph import OUTPUT_NAMES
from cutlens_export.programs import TRIED_IN_ORDER, programs

_ROOM_BESIDE_THE_LABELS = 4096


def _convert(deployment: Deployment, precisions: Sequence[str]) -> Iterator[tuple[str, Save]]:
    # Constants are fixed when a program is lowered, which takes a minute, and the thresholds
    # come after that. So the metadata is written over a blank of its own, padded with spaces.
    room = len(deployment.run.settings.task.model_dump_json().encode()) + _ROOM_BESIDE_THE_LABELS
    blank = "<metadata>".ljust(room)
    for precision, program in programs(deployment, precisions, {METADATA_KEY: blank}):
        yield precision, partial(_save, program, blank.encode())


def _save(program: bytes, blank: bytes, path: Path, metadata: str) -> None:
    path.write_bytes(program.replace(blank, metadata.encode().ljust(len(blank))[: len(blank)], 1))


def _open(path: Path) -> Opened:
    data = path.read_bytes()
    program = Runtime.get().load_program(data)
    [metadata] = program.load_method(METADATA_KEY).execute([])
    return Opened(metadata, ExecuTorchEngine(data, OUTPUT_NAMES).run)


FORMATS = (Format(suffix=".pte", precisions=TRIED_IN_ORDER, convert=_convert, open=_open),)
