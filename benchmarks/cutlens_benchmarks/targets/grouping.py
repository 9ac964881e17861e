"""Whether a run's estimate of its accuracy survives losing the photos' names and groups."""

import json
import random
import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row
from cutlens_core.photos.listing import list_folder


def measure(arguments: Namespace) -> list[Row]:
    photos = list_folder(arguments.photos).photos
    random.Random(0).shuffle(photos)
    with tempfile.TemporaryDirectory() as folder:
        for number, photo in enumerate(photos):
            label = Path(folder, "renamed", photo.parent.name)
            label.mkdir(parents=True, exist_ok=True)
            # As WeChat names a batch that is saved a few seconds apart.
            shutil.copy(photo, label / f"mmexport{1_760_000_000_000 + 2345 * number}.jpg")
        stated = _estimate(arguments.photos, Path(folder, "stated"))
        found = _estimate(Path(folder, "renamed"), Path(folder, "found"))
    return [
        Row("With groups.csv", stated, "%"),
        Row("Shuffled and renamed", found, "%"),
        Row("Points between them", abs(found - stated), "", at_most=5),
    ]


def _estimate(photos: Path, run: Path) -> float:
    run_cutlens("train", photos, "--task", "benchmark", "--out", run)
    return 100 * json.loads((run / "metrics.json").read_bytes())["scores"]["val"]["accuracy"]
