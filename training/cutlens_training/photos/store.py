"""Framed photos on disk, so that they are decoded once and take no memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cutlens_training.errors import InputError
from cutlens_training.files import replacing
from cutlens_training.photos.framing import Pixels


@dataclass(frozen=True)
class PixelStore:
    """Raw RGB squares, one after another. Read, not mapped: mapped pages count as memory."""

    path: Path
    size: int

    @property
    def _photo_bytes(self) -> int:
        return self.size * self.size * 3

    def write(self, slot: int, pixels: Pixels) -> None:
        self.path.touch()
        with self.path.open("r+b") as file:
            file.seek(slot * self._photo_bytes)
            file.write(pixels.tobytes())

    def read(self, slots: Sequence[int]) -> Pixels:
        batch = np.empty((len(slots), self.size, self.size, 3), np.uint8)
        with self.path.open("rb") as file:
            for slot, pixels in zip(slots, batch, strict=True):
                file.seek(slot * self._photo_bytes)
                if file.readinto(pixels.data) != self._photo_bytes:
                    raise InputError(f"{self.path}: is damaged (cut short)")
        return batch

    def each(self, slots: Iterable[int]) -> Iterator[Pixels]:
        return (self.read([slot])[0] for slot in slots)

    def batches(self, slots: Sequence[int], batch_size: int = 32) -> Iterator[Pixels]:
        starts = range(0, len(slots), batch_size)
        return (self.read(slots[start : start + batch_size]) for start in starts)

    def copy_to(self, path: Path, slots: Iterable[int]) -> None:
        with replacing(path) as temporary, temporary.open("wb") as file:
            file.writelines(pixels.tobytes() for pixels in self.each(slots))
