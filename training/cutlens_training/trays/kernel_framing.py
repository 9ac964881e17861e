"""How a model's training photos show their kernels."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import ndimage

from cutlens_training.photos.framing import Pixels
from cutlens_training.records import Record

Level = Annotated[int, Field(ge=0, le=255)]


class KernelFraming(Record):
    background: tuple[Level, Level, Level]
    fill: float = Field(ge=0.05, le=1)  # The usual kernel's longer side, over the photo's.
    # True if a small kernel looks small, and false if each is enlarged to the same fill.
    one_scale: bool


def measure_framing(photos: Iterable[Pixels]) -> KernelFraming | None:
    """None unless most photos show one thing on a plain background."""
    each = [_background_and_fill(pixels) for pixels in photos]
    plain = [found for found in each if found]
    if len(plain) <= len(each) / 2:
        return None
    backgrounds, fills = zip(*plain, strict=True)
    low, fill, high = np.quantile(fills, [0.1, 0.5, 0.9])
    red, green, blue = map(int, np.median(backgrounds, 0))
    return KernelFraming(
        background=(red, green, blue), fill=max(fill, 0.05), one_scale=high - low > 0.12 * fill
    )


def _background_and_fill(pixels: Pixels) -> tuple[list[float], float] | None:
    on_rim = np.pad(np.zeros(np.subtract(pixels.shape[:2], 2), bool), 1, constant_values=True)
    background = np.median(pixels[on_rim], 0)
    distance = np.linalg.norm(pixels - background, axis=2)
    differs = distance > max(20, 0.3 * np.quantile(distance, 0.99))
    labels, count = ndimage.label(differs)
    if count == 0 or differs[on_rim].mean() > 0.3:
        return None
    sizes = np.bincount(labels.ravel())[1:]
    if sizes.max() < 0.7 * sizes.sum():
        return None
    rows, columns = ndimage.find_objects(labels)[sizes.argmax()]
    longer = max(rows.stop - rows.start, columns.stop - columns.start)
    return background.tolist(), longer / len(pixels)
