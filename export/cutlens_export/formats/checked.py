"""Exporting a run to a format, if the saved file passes the checks that a bundle must."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from cutlens_export.agreement import compare, first_to_pass, objection
from cutlens_export.deployment import Deployment
from cutlens_export.formats import formats_named
from cutlens_export.formats.base import Format, Metadata, Save
from cutlens_export.quiet import quietly
from cutlens_export.verdict import Outputs
from cutlens_training.errors import InputError
from cutlens_training.files import replacing, replacing_folder, require_replaceable, size_on_disk
from cutlens_training.photos.framing import Pixels
from cutlens_training.runs import Run

_PHOTOS_RUN_AGAIN = 3


@dataclass(frozen=True)
class Exported:
    path: Path
    metadata: Metadata

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def bytes(self) -> int:
        return size_on_disk(self.path)


def export_format(run: Run, name: str, out: Path | None, precision: str) -> list[Exported]:
    formats = formats_named(name)
    if precision not in formats[0].precisions:
        known = ", ".join(formats[0].precisions)
        raise InputError(f"{name} has no precision '{precision}'; choose from {known}")
    paths = _paths(formats, out, run.settings.task.name)
    deployment, exported = Deployment(run), []
    # No file takes its name until all have passed.
    with ExitStack() as stack:
        for kind, path in zip(formats, paths, strict=True):
            require_replaceable(path, kind.suffix)
            temporary = stack.enter_context(
                (replacing_folder if kind.is_folder else replacing)(path)
            )
            exported.append(Exported(path, _write(deployment, kind, temporary, precision)))
    return exported


def _paths(formats: tuple[Format, ...], out: Path | None, task: str) -> list[Path]:
    suffixes = [kind.suffix for kind in formats]
    if out is not None and out.suffix.lower() in suffixes:
        return [out if s == out.suffix.lower() else out.with_suffix(s) for s in suffixes]
    if out is not None and out.suffix and not out.is_dir():
        raise InputError(f"{out}: give a folder, or a name that ends in {' or '.join(suffixes)}")
    return [(out or Path()) / f"{task}{suffix}" for suffix in suffixes]


def _write(deployment: Deployment, kind: Format, path: Path, precision: str) -> Metadata:
    def attempt(candidate: str, save: Save) -> tuple[Metadata, str | None]:
        with quietly():
            # The thresholds are the saved model's own, so it is run before they can go in.
            save(path, "{}")
            metadata, answers = _measure(deployment, candidate, kind.open(path).run)
            if reason := metadata.agreement and objection(metadata.agreement):
                return metadata, reason
            save(path, metadata.model_dump_json())
            opened = kind.open(path)
            if Metadata.model_validate_json(opened.metadata) != metadata:
                return metadata, "lost its metadata"
            photos = islice(deployment.photos("val"), _PHOTOS_RUN_AGAIN)
            same = not opened.run or all(map(_are_close, map(opened.run, photos), answers))
            return metadata, None if same else "answers differently once its metadata is in"

    return first_to_pass(kind.convert(deployment, kind.precisions[precision]), attempt, precision)


def _measure(
    deployment: Deployment, precision: str, run: Callable[[Pixels], Outputs] | None
) -> tuple[Metadata, list[Outputs]]:
    reference = deployment.reference
    answers = deployment.answers("val", run) if run else reference
    metadata = Metadata(
        **dict(deployment.contract(answers, run or deployment.graph.run)),
        model=deployment.run.settings.model,
        precision=precision,
        agreement=compare(reference, answers, deployment.truth("val")) if run else None,
    )
    return metadata, answers


def _are_close(one: Outputs, other: Outputs) -> bool:
    return all(np.allclose(one[name], other[name], 1e-3, 1e-3) for name in other)
