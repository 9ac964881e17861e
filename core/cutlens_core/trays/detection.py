"""What the finder sees in part of a photo, at one scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image
from skimage.segmentation import watershed

from cutlens_core.photos.decode import Box
from cutlens_core.photos.preprocessing import Pixels
from cutlens_core.trays.finder import load_finder
from cutlens_core.trays.finder.network import STRIDE

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Value = TypeVar("Value", bound=np.generic)

_LIKELY_FROM, _SURE_FROM = 0.65, 0.85
_LEAST_CORE_PIXELS = 3
# An ellipse fills all of the ellipse that has its moments. Two that touch fill 0.9 at most.
_CLEAR_ROUNDNESS, _WHOLE_ROUNDNESS = 0.9, 0.96
_LARGEST_WHOLE = 1.5
_LEAST_NOTCH, _HALF_ROUNDNESS = 2.5, 0.9
_DIRECTIONS = np.exp(2j * np.pi * np.arange(12) / 12)


class _Shapes(NamedTuple):
    areas: Numbers
    centres: Numbers
    axes: Numbers  # The width, then the length.
    roundness: Numbers

    @classmethod
    def of(cls, sums: Numbers) -> Self:
        """From each one's sums of 1, x, y, xx, xy, yx and yy."""
        areas, centres = sums[:, 0], sums[:, 1:3] / sums[:, :1]
        squares = (sums[:, 3:] / sums[:, :1]).reshape(-1, 2, 2)
        spreads = np.linalg.eigvalsh(squares - centres[:, None] * centres[:, :, None])
        axes = 4 * np.sqrt(spreads.clip(0) + 1 / 12)
        return cls(areas, centres, axes, areas / (np.pi / 4 * axes.prod(1)))


@dataclass(frozen=True)
class Detection:
    """Kernel n has the label n + 1. Places and sizes are in the photo's pixels."""

    box: Box
    pixels: Pixels
    cover: NDArray[np.float32]  # Logits.
    labels: NDArray[np.int32]
    confidences: Numbers

    @property
    def pixel(self) -> Numbers:
        """Its width and height."""
        return np.subtract(self.box[2:], self.box[:2]) / self.labels.shape[::-1]

    @cached_property
    def _sums(self) -> Numbers:
        return _sums_of(self.labels, len(self.confidences))

    @cached_property
    def _shapes(self) -> _Shapes:
        return _Shapes.of(self._sums)

    @property
    def areas(self) -> Numbers:
        return self._shapes.areas * self.pixel.prod()

    @property
    def centres(self) -> Numbers:
        return self._shapes.centres * self.pixel + self.box[:2]

    @property
    def widths(self) -> Numbers:
        return self._shapes.axes[:, 0] * self.pixel.mean()

    @property
    def colours(self) -> Numbers:
        middles = self.centres[:, None]
        return np.median(self.colours_at(middles + 0.3 * (self.rings() - middles)), 1)

    @property
    def is_likely(self) -> Mask:
        return self.confidences >= _LIKELY_FROM

    @property
    def is_clear(self) -> Mask:
        return (self.confidences >= _SURE_FROM) & (self._shapes.roundness >= _CLEAR_ROUNDNESS)

    def rings(self, gap: float = 0) -> Numbers:
        """A dozen points around each kernel, at least `gap` from it."""
        radii = self._shapes.axes[:, 1] * self.pixel.mean() / 2 + (0.3 * self.widths).clip(gap)
        offsets = radii[:, None] * _DIRECTIONS
        return self.centres[:, None] + np.stack([offsets.real, offsets.imag], 2)

    def labels_at(self, points: Numbers) -> NDArray[np.int32]:
        return values_at(self.labels, (points - self.box[:2]) / self.pixel)

    def colours_at(self, points: Numbers) -> Pixels:
        return values_at(self.pixels, (points - self.box[:2]) / self.pixel)

    def rejoined(self) -> Self:
        """A deep crease can pass for a seam, but then the halves make one usual kernel."""
        if not self.is_clear.any():
            return self
        sides = (self.labels[1:], self.labels[:-1]), (self.labels[:, 1:], self.labels[:, :-1])
        touching = [
            np.stack([a[at], b[at]], 1) for a, b in sides for at in [(a != b) & (a * b > 0)]
        ]
        pairs = np.unique(np.sort(np.concatenate(touching)), axis=0) - 1
        wholes = _Shapes.of(self._sums[pairs].sum(1))
        largest = _LARGEST_WHOLE * np.quantile(self._shapes.areas[self.is_clear], 0.65)
        is_whole = (wholes.roundness >= _WHOLE_ROUNDNESS) & (wholes.areas <= largest)
        owners, confidences = np.arange(len(self.areas)), self.confidences.copy()
        is_free = np.ones(len(owners), bool)
        for first, second in pairs[is_whole][np.argsort(-wholes.roundness[is_whole])]:
            if is_free[first] and is_free[second]:
                is_free[[first, second]], owners[second] = False, first
                confidences[first] = confidences[[first, second]].max()
        kept, numbers = np.unique(owners, return_inverse=True)
        labels = np.append(0, numbers + 1).astype(np.int32)[self.labels]
        return replace(self, labels=labels, confidences=confidences[kept])

    def divided(self) -> Self:
        """Two that lie side by side can pass for one, but then it has a waist."""
        labels, confidences = self.labels.copy(), self.confidences.tolist()
        windows = ndimage.find_objects(labels)
        for index in np.flatnonzero(self._shapes.roundness < _WHOLE_ROUNDNESS):
            window = labels[windows[index]]
            half = _half_of(ndimage.binary_fill_holes(is_own := window == index + 1))
            if half is not None:
                confidences.append(confidences[index])
                window[half & is_own] = len(confidences)
        return replace(self, labels=labels, confidences=np.array(confidences))


def _half_of(mask: Mask) -> Mask | None:
    """The side beyond the line between its two deepest notches, if both sides are then round."""
    notches, count = ndimage.label(convex_hull_image(mask) & ~mask)
    depths = ndimage.distance_transform_edt(np.pad(convex_hull_image(mask), 1))[1:-1, 1:-1]
    tips = ndimage.maximum_position(depths, notches, range(1, count + 1)) if count > 1 else []
    tips = sorted(
        (tip for tip in tips if depths[tip] >= _LEAST_NOTCH), key=lambda tip: -depths[tip]
    )
    if len(tips) < 2:
        return None
    (y0, x0), (y1, x1), (y, x) = *tips[:2], np.indices(mask.shape)
    beyond = (x - x0) * (y1 - y0) > (y - y0) * (x1 - x0)
    halves = _Shapes.of(_sums_of(mask * (1 + beyond), 2).clip(1e-9))
    is_pair = halves.roundness.min() >= _HALF_ROUNDNESS and halves.areas.min() > mask.sum() / 4
    return beyond if is_pair else None


def _sums_of(labels: NDArray[np.int32], count: int) -> Numbers:
    rows, columns = np.nonzero(labels)
    owner, x, y = labels[rows, columns] - 1, columns + 0.5, rows + 0.5
    terms = (None, x, y, x * x, x * y, x * y, y * y)
    return np.stack([np.bincount(owner, each, count) for each in terms], 1)


def values_at(picture: NDArray[Value], points: Numbers) -> NDArray[Value]:
    """`points` end in x and y. One beyond the picture takes the nearest value."""
    places = points.astype(int).clip(0, np.subtract(picture.shape[1::-1], 1))
    return picture[places[..., 1], places[..., 0]]


def detect(image: Image.Image, box: Box, scale: float) -> Detection:
    sides = np.subtract(box[2:], box[:2]) * scale
    width, height = (STRIDE * max(1, round(side / STRIDE)) for side in sides)
    pixels = np.array(image.resize((width, height), Image.Resampling.BILINEAR, box, reducing_gap=2))
    finder = load_finder()
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        logits = finder(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)[0].float()
    cover, core = logits.contiguous().numpy()
    cores, _ = ndimage.label(is_core := core > 0)
    is_kept = np.bincount(cores.ravel()) >= _LEAST_CORE_PIXELS
    is_kept[0] = False
    cores = (is_kept.cumsum() * is_kept).astype(np.int32)[cores]
    peaks = np.zeros(is_kept.sum() + 1)
    np.maximum.at(peaks, cores[is_core], core[is_core])
    labels = watershed(-core, cores, mask=(cover > 0) | is_core)
    return Detection(box, pixels, cover, labels, 1 / (1 + np.exp(-peaks[1:]))).rejoined()
