"""`phone` with its last epochs on all groups, against training that never takes in `val`."""

from argparse import Namespace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from cutlens_benchmarks.development import DEVELOPMENT_SETS, RATES, rates_text
from cutlens_benchmarks.targets.row import Line
from cutlens_export.deployment import Deployment
from cutlens_training.evaluation.folder import evaluate_folder
from cutlens_training.fitting import trainer
from cutlens_training.options import Options
from cutlens_training.train import start_run

HEADINGS = ("Set", "Seed", "With the refit", "Its accuracy", "Without", "Its accuracy")


def measure(arguments: Namespace) -> list[Line]:
    return [
        Line((name, str(seed), *_trial(root, seed, trainer.REFIT_SHARE), *_trial(root, seed, 0)))
        for name, seed in product(DEVELOPMENT_SETS, arguments.seeds)
        if (root := arguments.photos / name)
    ]


def _trial(root: Path, seed: int, share: float) -> tuple[str, str]:
    with TemporaryDirectory() as folder, patch.object(trainer, "REFIT_SHARE", share):
        options = Options(model="phone", seed=seed)
        run = start_run(root / "train", "benchmark", options, Path(folder, "run"))
        found = evaluate_folder(Deployment(run).float_recogniser(), root / "test")
    rates = np.array([getattr(found.checks, key) for key in RATES])
    return rates_text([rates]), f"{found.accuracy:.0%}"
