"""Each run in each format: its size, its agreement with the float model, and its time."""

import json
import statistics
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from cutlens_benchmarks.targets.row import Line
from cutlens_export.agreement import compare, objection
from cutlens_export.bundle import SUFFIX, read_bundle
from cutlens_export.deployment import Deployment
from cutlens_export.formats import formats_named
from cutlens_export.manifest import Agreement
from cutlens_export.mobile import export_mobile
from cutlens_export.quiet import quietly
from cutlens_export.recogniser import load_bundle
from cutlens_training.files import size_on_disk, write_text
from cutlens_training.runs import Run

HEADINGS = (
    "Model",
    "Validation photos",
    "ExecuTorch `auto`",
    "TorchScript",
    "ONNX `fp32`",
    "ONNX `int8`",
    "Core ML `fp16`",
    "Core ML `int8`",
)
_PRECISIONS = {"torchscript": ("fp32",), "onnx": ("fp32", "int8"), "coreml": ("fp16", "int8")}
_WARM_UP_RUNS, _RUNS = 3, 9


def measure(arguments: Namespace) -> list[Line]:
    torch.set_num_threads(1)
    return [_line(Run(path), arguments.out / path.name) for path in arguments.runs]


def _line(run: Run, folder: Path) -> Line:
    """Files already in `folder`, and a bundle beside the run, are only timed again."""
    deployment, beside = Deployment(run), run.path.with_name(run.path.name + SUFFIX)
    pixels = next(deployment.photos("val"))
    if not beside.exists():
        export_mobile(run, beside)
    bundle = read_bundle(beside)
    answer = partial(load_bundle(beside, threads=1).run, pixels)
    first = _cell(len(bundle.model), bundle.manifest.agreement, answer)
    cells = [f"{bundle.manifest.precision}: {first}"]
    for name in _PRECISIONS:
        kind = formats_named(name)[0]
        for precision, agreement in _agreements(deployment, name, folder).items():
            path = folder / f"{precision}{kind.suffix}"
            with quietly():
                opened = kind.open(path)
            cells.append(
                _cell(size_on_disk(path), agreement, opened.run and partial(opened.run, pixels))
            )
    photos = f"{len(run.kept('val'))}, {run.settings.task.name}"
    return Line((f"`{run.settings.model}`", photos, *cells))


def _agreements(deployment: Deployment, name: str, folder: Path) -> dict[str, Agreement | None]:
    kind, record = formats_named(name)[0], folder / f"{name}.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        found: dict[str, object] = {}
        for precision, save in kind.convert(deployment, _PRECISIONS[name]):
            path = folder / f"{precision}{kind.suffix}"
            with quietly():
                save(path, "{}")
                run = kind.open(path).run
            answers = run and deployment.answers("val", run)
            truth = deployment.truth("val")
            found[precision] = (
                answers and compare(deployment.reference, answers, truth).model_dump()
            )
        write_text(record, json.dumps(found))
    return {
        p: fields and Agreement(**fields) for p, fields in json.loads(record.read_bytes()).items()
    }


def _cell(size: int, agreement: Agreement | None, answer: Callable[[], object] | None) -> str:
    if not (agreement and answer):
        return f"{size / 1e6:.1f} MB, not run"
    seconds = []
    for _ in range(_WARM_UP_RUNS + _RUNS):
        started = time.perf_counter()
        answer()
        seconds.append(time.perf_counter() - started)
    changed = f"{agreement.answers_changed} changed"
    return (
        f"{size / 1e6:.1f} MB, {f'**{changed}**' if objection(agreement) else changed}, "
        f"{1000 * statistics.median(seconds[_WARM_UP_RUNS:]):.0f} ms"
    )
