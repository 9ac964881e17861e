"""What the finder sees in part of a photo, at one scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.special import expit, logit
from skimage.segmentation import watershed

from cutlens_core.photos.decode import Box
from cutlens_core.photos.preprocessing import Pixels
from cutlens_trays.finder import load_finder
from cutlens_trays.finder.network import STRIDE
from cutlens_trays.shapes import CLEAR_ROUNDNESS, LARGEST_WHOLE, Mask, Numbers, Shapes, sums_of

_LIKELY_FROM, _SURE_FROM = 0.65, 0.85
_LEAST_CORE_PIXELS = 3
_PLACES = 120  # On a side.
_DIRECTIONS = np.exp(2j * np.pi * np.arange(12) / 12)


@dataclass(frozen=True)
class Detection:
    """The kernels that the finder sees at one scale.

    Kernel n has the label n + 1. Places and sizes are in the photo's pixels.
    """

    box: Box
    pixels: Pixels
    cover: NDArray[np.float32]  # Logits.
    buried: NDArray[np.float32]  # Probabilities.
    labels: NDArray[np.int32]
    confidences: Numbers

    @property
    def pixel(self) -> Numbers:
        """The width and height of one of its pixels, in the photo's."""
        return np.subtract(self.box[2:], self.box[:2]) / self.labels.shape[::-1]

    @cached_property
    def places(self) -> Numbers:
        """A grid of points over its box."""
        steps = np.linspace(self.box[:2], self.box[2:], _PLACES).T
        return np.stack(np.meshgrid(*steps), 2).reshape(-1, 2)

    @cached_property
    def sums(self) -> Numbers:
        return sums_of(self.labels, len(self.confidences))

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes.of(self.sums)

    @property
    def areas(self) -> Numbers:
        return self.shapes.areas * self.pixel.prod()

    @property
    def centres(self) -> Numbers:
        return self.shapes.centres * self.pixel + self.box[:2]

    @property
    def widths(self) -> Numbers:
        return self.shapes.axes[:, 0] * self.pixel.mean()

    @property
    def colours(self) -> Numbers:
        return np.median(self.colours_at(self._circles(0.27 * self.widths)), 1)

    @cached_property
    def clusters(self) -> NDArray[np.int32]:
        """A number for each kernel, which is the same for those that touch."""
        joined, _ = ndimage.label(ndimage.maximum_filter(self.labels > 0, 3))
        return values_at(joined, self.shapes.centres)

    @property
    def is_likely(self) -> Mask:
        return self.confidences >= _LIKELY_FROM

    @property
    def is_clear(self) -> Mask:
        return (self.confidences >= _SURE_FROM) & (self.shapes.roundness >= CLEAR_ROUNDNESS)

    def rings(self, gap: float = 0) -> Numbers:
        """Return a dozen points around each kernel, at least `gap` from it."""
        lengths = self.shapes.axes[:, 1] * self.pixel.mean()
        return self._circles(lengths / 2 + (0.3 * self.widths).clip(gap))

    def _circles(self, radii: Numbers) -> Numbers:
        offsets = radii[:, None] * _DIRECTIONS
        return self.centres[:, None] + np.stack([offsets.real, offsets.imag], 2)

    def relabelled(self, labels: NDArray[np.int32], confidences: Numbers) -> Self:
        """Return a copy with other labels, renumbered so that none is unused."""
        is_used = np.bincount(labels.ravel(), minlength=len(confidences) + 1)[1:] > 0
        numbers = np.append(0, is_used.cumsum()).astype(np.int32)
        return replace(self, labels=numbers[labels], confidences=confidences[is_used])

    def labels_at(self, points: Numbers) -> NDArray[np.int32]:
        return values_at(self.labels, (points - self.box[:2]) / self.pixel)

    def colours_at(self, points: Numbers) -> Pixels:
        return values_at(self.pixels, (points - self.box[:2]) / self.pixel)


def values_at[Value: np.generic](picture: NDArray[Value], points: Numbers) -> NDArray[Value]:
    """Sample a picture at `points`, which end in x and y. One beyond it takes the nearest value."""
    places = points.astype(int).clip(0, np.subtract(picture.shape[1::-1], 1))
    return picture[places[..., 1], places[..., 0]]


def find_cores(logits: NDArray[np.float32]) -> NDArray[np.int32]:
    """Label each kernel's core, or middle part, as a marker for the watershed.

    The cores of grains that lie side by side can be joined by a bridge of low probability. So a
    core that is too large for one kernel is thresholded again, higher, and replaced by any parts
    that remain.
    """
    cores = _components(logits > 0)
    if not cores.any():
        return cores
    areas = np.bincount(cores.ravel())
    is_large = (areas > LARGEST_WHOLE * np.median(areas[1:]))[cores]
    for probability in (_LIKELY_FROM, _SURE_FROM):
        is_surer = _components(is_large & (logits > logit(probability))) > 0
        stays = np.bincount(cores[is_surer], minlength=cores.max() + 1) == 0
        stays[0] = False
        cores = _components(is_surer | stays[cores])
    return cores


def _components(mask: Mask) -> NDArray[np.int32]:
    labels, count = ndimage.label(mask)
    is_kept = np.bincount(labels[mask], minlength=count + 1) >= _LEAST_CORE_PIXELS
    return (is_kept.cumsum() * is_kept).astype(np.int32)[labels]


def detect(image: Image.Image, box: Box, scale: float) -> Detection:
    sides = np.subtract(box[2:], box[:2]) * scale
    width, height = (STRIDE * max(1, round(side / STRIDE)) for side in sides)
    pixels = np.array(image.resize((width, height), Image.Resampling.BILINEAR, box, reducing_gap=2))
    finder = load_finder()
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        logits = finder(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)[0].float()
    cover, core, buried = logits.contiguous().numpy()
    cores, is_core = find_cores(core), core > 0
    peaks = np.zeros(cores.max() + 1)
    np.maximum.at(peaks, cores[is_core], core[is_core])
    labels = watershed(-core, cores, mask=(cover > 0) | is_core)
    return Detection(box, pixels, cover, expit(buried), labels, expit(peaks[1:]))
