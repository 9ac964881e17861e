"""Whether `predict` takes many photos in flat memory."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row
from cutlens_training.dataset.practice import write_practice_photos


def measure(arguments: Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_practice_photos(folder / "few", pieces=5, shots=10, seed=0)
        few = sorted((folder / "few").rglob("*.jpg"))
        (folder / "many").mkdir()
        for number in range(10_000):
            shutil.copy(few[number % len(few)], folder / "many" / f"{number}.jpg")
        small, large = (
            run_cutlens("predict", arguments.bundle, folder / part, "--csv", folder / "a.csv")
            for part in ("few", "many")
        )
    return [
        Row(f"Memory for {len(few)} generated photos", small.peak_bytes / 1e6, " MB"),
        Row("For 10,000", large.peak_bytes / small.peak_bytes, "×", at_most=1.1),
    ]
