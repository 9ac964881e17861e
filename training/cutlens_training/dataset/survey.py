"""The one pass that decodes every photo of a folder and keeps a fingerprint of each."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from cutlens_core.ahead import ahead
from cutlens_core.files import sha256_of
from cutlens_core.photos.decode import Photo, UnreadablePhotoError, decode_photo
from cutlens_core.photos.preprocessing import Pixels
from cutlens_core.progress import track
from cutlens_training.dataset.layout import Entry

THUMBNAIL_SIDE = 32

# Called once for each readable photo, with its place in `Survey.shots`.
PhotoSink = Callable[[int, Photo], None]


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """All that it takes to find a photo's copies and near-duplicates."""

    label: int
    digest: str
    thumbnail: Pixels


@dataclass(frozen=True, slots=True)
class Shot(Fingerprint):
    entry: Entry
    taken_at: datetime | None
    camera: str | None


@dataclass(frozen=True)
class Survey:
    shots: list[Shot]
    unreadable: dict[str, str]


def survey(entries: list[Entry], sink: PhotoSink | None = None) -> Survey:
    found = Survey([], {})
    for entry, reading in track(ahead(_read, entries), "Reading photos", len(entries)):
        try:
            shot, photo = reading.result()
        except UnreadablePhotoError as error:
            found.unreadable[entry.name] = error.cause
            continue
        if sink:
            sink(len(found.shots), photo)
        found.shots.append(shot)
    return found


def _read(entry: Entry) -> tuple[Shot, Photo]:
    photo = decode_photo(entry.path)
    digest = sha256_of(entry.path)
    thumbnail = np.array(photo.to_srgb((THUMBNAIL_SIDE, THUMBNAIL_SIDE)))
    return Shot(entry.label, digest, thumbnail, entry, photo.taken_at, photo.camera), photo
