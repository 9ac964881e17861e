"""What a few corrections from the field gain: a pack, `import`, `train --after` and `compare`."""

import hashlib
import io
import json
import random
import tempfile
import uuid
import zipfile
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.copies import writable_copy
from cutlens_benchmarks.targets.process import run_cutlens
from cutlens_benchmarks.targets.row import Line
from cutlens_core.photos.decode import decode_photo

HEADINGS = ("Model", "Seed", "Accuracy", "Answered", "Wrong", "`compare`", "Training")
_CORRECTED_OF_A_LABEL = 5
_KEPT_MIN_SIDE, _KEPT_QUALITY = 720, 88
_TIME = "2027-01-01T09:00:00+08:00"


def measure(arguments: Namespace) -> list[Line]:
    return [_line(arguments.photos, arguments.model, seed) for seed in arguments.seeds]


def _line(source: Path, model: str, seed: int) -> Line:
    """The seed also picks the photos that are corrected."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        photos, rest = (writable_copy(source / part, work / part) for part in ("train", "test"))

        def train(name: str, *options: object) -> float:
            done = run_cutlens(
                "train", photos, "--task", "benchmark", "--out", work / name, *options
            )
            run_cutlens("export", "mobile", "--run", work / name, "--out", work / f"{name}.cutlens")
            return done.seconds_at_most

        first = train("old", "--model", model, "--seed", seed)
        picked = [
            photo
            for label in sorted(filter(Path.is_dir, rest.iterdir()))
            for photo in random.Random(seed).sample(sorted(label.iterdir()), _CORRECTED_OF_A_LABEL)
        ]
        _write_pack(work / "pack.zip", work / "old.cutlens", picked)
        for photo in picked:
            photo.unlink()
        run_cutlens("import", work / "pack.zip", "--into", photos)
        second = train("new", "--after", work / "old")
        bundles = (work / f"{name}.cutlens" for name in ("old", "new"))
        found = json.loads(run_cutlens("compare", *bundles, rest, "--json", may_fail=True).output)
    shares = (
        f"{found['old'][key]:.1%} → {found['new'][key]:.1%}"
        for key in ("accuracy", "answered", "wrong")
    )
    result = f"{found['result']} (p = {found['p_value']:.3f})"
    cells = (f"`{model}`", str(seed), *shares, result, f"{first:.0f} s → {second:.0f} s")
    return Line(cells, model == "market" or second <= first / 3)


def _write_pack(path: Path, bundle: Path, photos: list[Path]) -> None:
    """As the app would: the model's verdicts, each photo kept smaller, and its true label."""
    lines, verdicts = [], run_cutlens("predict", bundle, *photos, "--json").output.splitlines()
    with zipfile.ZipFile(path, "w") as pack:
        for photo, verdict in zip(photos, map(json.loads, verdicts), strict=True):
            name, decoded = (
                str(uuid.uuid5(uuid.NAMESPACE_URL, photo.name)),
                decode_photo(photo, _KEPT_MIN_SIDE),
            )
            decoded.to_srgb(decoded.size).save(kept := io.BytesIO(), "jpeg", quality=_KEPT_QUALITY)
            pack.writestr(f"photos/{name}.jpg", kept.getvalue())
            record = {"id": name, "time": _TIME, "phone": "", "task": "benchmark", "model": ""}
            record |= {"correction": photo.parent.name}
            sums = {"photo": hashlib.sha256(kept.getvalue()).hexdigest()}
            lines.append(json.dumps(verdict | record | {"sha256": sums}))
        pack.writestr("records.jsonl", "\n".join(lines))
        facts = {"format_version": 1, "phone": {"id": "", "model": ""}, "written": _TIME}
        pack.writestr("pack.json", json.dumps(facts))
