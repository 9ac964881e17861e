"""Counting on generated trays of real kernels, through the command."""

import json
import random
import tempfile
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.generated_plates import generate_plate
from cutlens_benchmarks.generated_trays import generate_tray
from cutlens_benchmarks.real_kernels import kernels_named
from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row

_SOURCES = {
    "sound wheat": "wheat-kernels/test/grain/*.jpg",
    "sound, damaged and broken wheat": "wheat-kernels/test/*grain*/*.jpg",
    "rice": "rice-varieties/test/*/*.jpg",
}
_TRAYS = {20: (15, 15, 15), 60: (20, 150, 40), 150: (40, 70, 160), 300: (15, 15, 15)}


def measure(arguments: Namespace) -> list[Row]:
    rows, slowest = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.jpg")

        def predict() -> tuple[int | None, float]:
            done = run_cutlens("predict", arguments.bundle, path, "--tray", "--json", may_fail=True)
            return json.loads(done.output)["count"], done.seconds

        for name, pattern in _SOURCES.items():
            kernels = kernels_named(arguments.photos, pattern)
            for count, colour in _TRAYS.items():
                chosen = random.Random(count + 1).choices(kernels, k=count)
                tray = generate_tray(chosen, colour, seed=count + 1).image
                tray.thumbnail((4000, 3000))
                tray.save(path, quality=92)
                found, seconds = predict()
                error, slowest = 100 * abs((found or 0) - count) / count, max(slowest, seconds)
                rows.append(Row(f"{count} of {name}: found {found}", error, "%", at_most=2))
        wheat = random.Random(0).choices(
            kernels_named(arguments.photos, _SOURCES["sound wheat"]), k=3000
        )
        generate_plate(wheat, (232, 231, 226), 0, heaped=True).resize((4000, 3000)).save(path)
        found, seconds = predict()
    return [
        *rows,
        Row("The slowest tray, from start to exit", slowest, " s", at_most=5),
        Row("A heap of 3,000: kernels counted", found or 0, "", at_most=0),
        Row("Its time", seconds, " s", at_most=10),
    ]
