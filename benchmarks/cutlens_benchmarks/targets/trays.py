"""Counting on generated trays of real kernels, through the command."""

import json
import random
import tempfile
from argparse import Namespace
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.measure import regionprops

from cutlens_benchmarks.generated_trays import generate_tray, lift_kernel
from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row

_SOURCES = {
    "sound wheat": "wheat-kernels/test/grain/*.jpg",
    "sound, damaged and broken wheat": "wheat-kernels/test/*grain*/*.jpg",
    "rice": "rice-varieties/test/*/*.jpg",
}
_TRAYS = {20: (15, 15, 15), 60: (20, 150, 40), 150: (40, 70, 160), 300: (15, 15, 15)}
# Some photos hold two kernels or a heap of chaff, and would make the true count wrong.
_LEAST_SOLIDITY = 0.9


def measure(arguments: Namespace) -> list[Row]:
    rows, slowest = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name, pattern in _SOURCES.items():
            lifted = map(lift_kernel, sorted(arguments.photos.glob(pattern)))
            kernels = list(filter(_is_one_kernel, lifted))
            for count, colour in _TRAYS.items():
                chosen, path = (
                    random.Random(count + 1).choices(kernels, k=count),
                    Path(folder, "a.jpg"),
                )
                tray = generate_tray(chosen, colour, seed=count + 1).image
                tray.thumbnail((4000, 3000))
                tray.save(path, quality=92)
                done = run_cutlens("predict", arguments.bundle, path, "--tray", "--json")
                found, slowest = json.loads(done.output)["count"], max(slowest, done.seconds)
                error = 100 * abs(found - count) / count
                rows.append(Row(f"{count} of {name}: found {found}", error, "%", at_most=2))
    return [*rows, Row("The slowest tray, from start to exit", slowest, " s", at_most=10)]


def _is_one_kernel(kernel: Image.Image) -> bool:
    return regionprops(np.asarray(kernel)[..., 3])[0].solidity >= _LEAST_SOLIDITY
