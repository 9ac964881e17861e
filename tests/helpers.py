"""Photos and folders for tests to work on."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from cutlens_core.verdicts.verdict import Verdict
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import read_layout, task_for

REPOSITORY = Path(__file__).parents[1]
SHARED_PHOTOS = REPOSITORY.parent / "shared" / "photos"
SAMPLE_VECTORS = REPOSITORY / "tests/vectors/samples.json"
needs_shared_photos = pytest.mark.skipif(
    not SHARED_PHOTOS.is_dir(), reason="the public photo sets are not in ../shared/photos"
)


def python_examples(page):
    return re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text("utf-8"), re.DOTALL)


def scene(seed, size=(96, 96)):
    """A picture that looks like no other seed's."""
    patches = np.random.default_rng(seed).integers(30, 225, (12, 12, 3), np.uint8)
    return Image.fromarray(patches).resize(size, Image.Resampling.BICUBIC)


def save(image, path, taken_at=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if taken_at:
        options["exif"] = exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = (
            f"{taken_at:%Y:%m:%d %H:%M:%S}"
        )
    image.save(path, **options)
    return path


def write_scenes(root, names, first_seed=0):
    for seed, name in enumerate(names, first_seed):
        save(scene(seed), root / name)
    return root


def audit_of(root, task="test"):
    return audit_photos(read_layout(root, task_for(root, task)))


def groups_of(audit):
    groups = {}
    for example in audit.examples:
        groups.setdefault(example.group, set()).add(example.name)
    return list(groups.values())


def verdict(*probabilities, refusal=None):
    """Among the labels a, b and c, as a bundle whose confidence threshold is 0.75 gives it."""
    by_label = dict(zip("abc", map(float, probabilities), strict=True))
    top = max(by_label, key=by_label.get)
    outcome, reason = refusal or ("recognised" if by_label[top] >= 0.75 else "unsure", None)
    return Verdict(
        outcome, reason, top if outcome == "recognised" else None, by_label[top], by_label
    )


def random_samples(count):
    random = np.random.default_rng(0)
    refusals = [*[None] * 9, ("unfamiliar", None), ("retake", "blurred"), ("retake", "too dark")]
    return [
        [
            verdict(*random.dirichlet((1, 0.25, 0.1)), refusal=refusals[random.integers(12)])
            for _ in range(random.integers(1, 7))
        ]
        for _ in range(count)
    ]


def rewrite_bundle(source, path, fields=None, members=None):
    """A copy with some manifest fields and members replaced. None removes a member."""
    with zipfile.ZipFile(source) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    contents["manifest.json"] = json.dumps(json.loads(contents["manifest.json"]) | (fields or {}))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (contents | (members or {})).items():
            if data is not None:
                archive.writestr(name, data)
    return path
