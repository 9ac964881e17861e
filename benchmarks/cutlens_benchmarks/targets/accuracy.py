"""Training, export and evaluation with default settings."""

import json
from argparse import Namespace

from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row


def measure(arguments: Namespace) -> list[Row]:
    run = arguments.out / f"{arguments.model}-seed{arguments.seed}"
    bundle = run.with_suffix(".cutlens")
    options = ("--model", arguments.model, "--seed", arguments.seed, "--out", run)
    training = run_cutlens("train", arguments.photos / "train", "--task", "benchmark", *options)
    run_cutlens("export", "mobile", "--run", run, "--out", bundle)
    test = json.loads(run_cutlens("evaluate", bundle, arguments.photos / "test", "--json").output)
    return [
        Row("Bundle's accuracy on test", 100 * test["accuracy"], "%", at_least=91),
        Row("Bundle size", bundle.stat().st_size / 1e6, " MB", at_most=10),
        Row("Training time", training.seconds / 60, " min", at_most=20),
        Row("Training memory", training.peak_bytes / 1e9, " GB", at_most=4),
    ]
