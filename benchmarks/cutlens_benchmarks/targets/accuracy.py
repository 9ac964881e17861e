"""Training, export and evaluation with default settings."""

import json
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.copies import writable_copy
from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row

_LIGHTS = ("dim", "warm", "cool")
MAX_MEGABYTES = {"market": 14, "phone": 2, "arcface-resnet18": 10, "se-resnext50": 30}
# In per cent: the least accuracy, the least answered, the most wrong, the most strangers labelled.
_TARGETS: dict[str, tuple[float | None, ...]] = {
    "meat-freshness": (90, 70, 2.5, 0),
    "apple-varieties": (None, None, 5, 20),
    "apple-varieties market": (85, 60, 3, 15),
    "coffee-beans": (75, None, None, None),
}


def measure(arguments: Namespace) -> list[Row]:
    photos, model = arguments.photos, arguments.model
    run = arguments.out / f"{photos.name}-{model}-seed{arguments.seed}"
    bundle, rows = run.with_suffix(".cutlens"), []
    if not arguments.reuse:
        train = (
            _thinned(photos / "train", arguments.rare, run) if arguments.rare else photos / "train"
        )
        options = ("--model", model, "--seed", arguments.seed, "--out", run)
        training = run_cutlens("train", train, "--task", "benchmark", *options)
        rows += [
            Row(
                "Training time",
                training.seconds_at_most / 60,
                " min",
                at_most=3 if model == "market" else 35,
            ),
            Row("Training memory", training.peak_bytes / 1e9, " GB", at_most=4),
        ]
    run_cutlens("export", "mobile", "--run", run, "--out", bundle)
    megabytes = bundle.stat().st_size / 1e6
    rows.append(Row("Bundle size", megabytes, " MB", at_most=MAX_MEGABYTES.get(model)))
    return rows + _on_test(arguments, run, bundle)


def _thinned(train: Path, rare: str, run: Path) -> Path:
    """A copy with every fifteenth photo of one label."""
    copy = writable_copy(train, Path(f"{run}-photos"))
    for number, photo in enumerate(sorted((copy / rare).iterdir())):
        if number % 15:
            photo.unlink()
    return copy


def _on_test(arguments: Namespace, run: Path, bundle: Path) -> list[Row]:
    # Only now: torch in this process would count towards a child's memory.
    from cutlens_core.photos.listing import photos_named
    from cutlens_core.verdicts.recogniser import load_bundle
    from cutlens_training.evaluation.folder import evaluate_folder

    name, recogniser = arguments.photos.name, load_bundle(bundle)
    targets = _TARGETS.get(f"{name} {arguments.model}") or _TARGETS.get(name) or (None,) * 4
    lights = _LIGHTS if arguments.lights else ()
    test = evaluate_folder(recogniser, arguments.photos / "test", stresses=lights)
    stated = json.loads((run / "metrics.json").read_bytes())["fitness"]
    low, high = (100 * edge for edge in stated["measured"]["interval"])
    rows = [
        Row("Accuracy", 100 * test.accuracy, "%", at_least=targets[0]),
        Row("Accuracy, against the run's interval", 100 * test.accuracy, "%", low, high),
        Row("Answered", 100 * test.answered, "%", at_least=targets[1]),
        Row("Wrong", 100 * test.wrong, "%", at_most=targets[2]),
        Row("Wrong, over the rate stated", test.wrong / stated["stated_wrong"], "×", at_most=2),
    ]
    for each in test.by_label if arguments.rare else ():
        least = None if each.label == arguments.rare else 90
        rows.append(Row(f"Recall of {each.label}", 100 * (each.recall or 0), "%", at_least=least))
    if arguments.strangers:
        labels = [recogniser.predict(photo).label for photo in photos_named([arguments.strangers])]
        labelled = 100 * sum(map(bool, labels)) / len(labels)
        rows.append(Row("Strangers given a label", labelled, "%", at_most=targets[3]))
    for light, under in test.stress.items():
        rows += [
            Row(f"Points lost: {light}", 100 * (test.accuracy - under.accuracy), "", at_most=3),
            Row(f"Answered: {light}", 100 * under.answered, "%", at_least=65),
        ]
    return rows
