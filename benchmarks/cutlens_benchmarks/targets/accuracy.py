"""Training, export and evaluation with default settings."""

import json
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row

_LIGHTS = ("dim", "warm", "cool")
_MAX_MEGABYTES = {"phone": 4, "arcface-resnet18": 10}


def measure(arguments: Namespace) -> list[Row]:
    run = arguments.out / f"{arguments.model}-seed{arguments.seed}"
    bundle, rows = run.with_suffix(".cutlens"), []
    if not arguments.reuse:
        options = ("--model", arguments.model, "--seed", arguments.seed, "--out", run)
        training = run_cutlens("train", arguments.photos / "train", "--task", "benchmark", *options)
        rows += [
            Row("Training time", training.seconds / 60, " min", at_most=35),
            Row("Training memory", training.peak_bytes / 1e9, " GB", at_most=4),
        ]
    run_cutlens("export", "mobile", "--run", run, "--out", bundle)
    size = Row(
        "Bundle size",
        bundle.stat().st_size / 1e6,
        " MB",
        at_most=_MAX_MEGABYTES.get(arguments.model),
    )
    rows += [size, *_on_test(bundle, arguments.photos / "test")]
    if arguments.strangers:
        lines = run_cutlens("predict", bundle, arguments.strangers, "--json").output.splitlines()
        labelled = sum(json.loads(line)["label"] is not None for line in lines)
        rows.append(Row("Strangers given a label", 100 * labelled / len(lines), "%", at_most=2))
    return [*rows, _changed_by_export(run, bundle, arguments.photos / "test")]


def _on_test(bundle: Path, photos: Path) -> list[Row]:
    test = json.loads(run_cutlens("evaluate", bundle, photos, "--stress", "--json").output)
    rows = [
        Row("Accuracy", 100 * test["accuracy"], "%", at_least=90),
        Row("Answered", 100 * test["answered"], "%", at_least=75),
        Row("Right among those", 100 * (test["answered_accuracy"] or 0), "%", at_least=96),
        Row("Calibration error", 100 * test["calibration"]["error"], "%"),
    ]
    for name, under in test["stress"].items():
        most_lost, least_answered = (3, 65) if name in _LIGHTS else (None, None)
        rows += [
            Row(
                f"Points lost: {name}",
                100 * (test["accuracy"] - under["accuracy"]),
                "",
                at_most=most_lost,
            ),
            Row(f"Answered: {name}", 100 * under["answered"], "%", at_least=least_answered),
        ]
    return rows


def _changed_by_export(run: Path, bundle: Path, photos: Path) -> Row:
    # Only now: torch in this process would count towards a child's memory.
    from cutlens_core.photos.listing import photos_below
    from cutlens_core.verdicts.recogniser import load_bundle
    from cutlens_core.verdicts.verdict import top_label
    from cutlens_export.deployment import Deployment
    from cutlens_training.runs import Run

    exported, exact = load_bundle(bundle), Deployment(Run(run)).graph
    changed = [
        top_label(exported.infer(pixels)) != top_label(exact.infer(pixels))
        for pixels in map(exported.read, photos_below(photos))
    ]
    return Row("Answers changed by quantization", 100 * sum(changed) / len(changed), "%", at_most=1)
