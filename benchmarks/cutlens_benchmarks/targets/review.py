"""How many planted wrong labels `review` puts first."""

import json
import random
import tempfile
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.copies import writable_copy
from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Row
from cutlens_core.photos.listing import list_folder

_PLANTED, _READ = 0.02, 0.05


def measure(arguments: Namespace) -> list[Row]:
    return [row for seed in arguments.seeds for row in _rows(arguments.photos, seed)]


def _rows(source: Path, seed: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        root, chance = writable_copy(source, Path(folder, "photos")), random.Random(seed)
        photos, planted = list_folder(root).photos, set()
        labels = sorted({photo.parent for photo in photos})
        groups = root / "groups.csv"
        for photo in chance.sample(photos, round(_PLANTED * len(photos))):
            wrong = chance.choice([label for label in labels if label != photo.parent]) / photo.name
            planted.add(str(photo.rename(wrong)))
            if groups.exists():
                old, new = (each.relative_to(root).as_posix() for each in (photo, wrong))
                groups.write_text(groups.read_text("utf-8").replace(f"{old},", f"{new},"), "utf-8")
        output = run_cutlens("review", root, "--json", "--out", Path(folder, "page.html")).output
    listed = [suspect["photo"] for suspect in json.loads(output)["suspects"]]
    found = planted.intersection(listed[: int(_READ * len(photos))])
    return [
        Row(
            f"Seed {seed}: of {len(planted)} planted, in the first 5%",
            100 * len(found) / len(planted),
            "%",
            at_least=90,
        ),
        Row(f"Seed {seed}: photos listed", len(listed), ""),
    ]
