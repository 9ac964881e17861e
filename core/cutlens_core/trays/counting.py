"""Counting the kernels on a surface, at the scale that suits them, and doubting the count."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from cutlens_core.photos.decode import Box
from cutlens_core.trays.detection import Detection, detect
from cutlens_core.trays.kernel import Kernel, kernels_of
from cutlens_core.trays.mending import LARGEST, MOST_ASPECT, completed, divided, rejoined
from cutlens_core.trays.regions import Surface
from cutlens_core.trays.shapes import Mask
from cutlens_core.trays.surface import beside_large_things, has_contrast, is_surrounded, stand_out

NO_KERNELS, NO_SURFACE = "no kernels found", "no surface found"
TOO_SMALL, UNCLEAR = "kernels too small", "kernels heaped or unclear"

# The usual kernel's width when they are counted, and when the large and the small are sought.
_WIDTH, _COARSE_WIDTH, _FINE_WIDTH = 14, 10, 26
_LEAST_WIDTH = 7
_MOST_PIXELS = 3_000_000
# Of the usual kernel's area.
_SPECK = 0.12
# Shares of the kernels. One is allowed, unless there are very few.
_MOST_DOUBTFUL, _MOST_DISAGREEMENT = 0.12, 0.08
_MOST_BY_A_HEAP = 0.15
_FEW = 3


class Counted(NamedTuple):
    kernels: Sequence[Kernel] = ()  # From top to bottom.
    specks: Sequence[Box] = ()
    refusal: str | None = None  # With one, there are no kernels.


class _Look(NamedTuple):
    found: Detection
    on_surface: Mask
    by_a_heap: Mask  # Or by a ruler of their colour.

    def keeping(self, which: Mask) -> Self:
        return self._replace(on_surface=self.on_surface & which)


def count_on(image: Image.Image, surface: Surface, width: float) -> Counted:
    """`width` is about the usual kernel's."""
    low, high = surface.outline.min(0) - 2 * width, surface.outline.max(0) + 2 * width
    left, top, right, bottom = np.clip([*low, *high], 0, 2 * image.size).tolist()
    finest = math.sqrt(_MOST_PIXELS / ((right - left) * (bottom - top)))
    if width * min(1, finest) < _LEAST_WIDTH:
        return Counted(refusal=TOO_SMALL)

    def look(at_width: float) -> _Look:
        found = detect(image, (left, top, right, bottom), min(finest, at_width / width))
        found = divided(completed(rejoined(found), surface))
        on_it = surface.holds(found.centres, width / 4) & stand_out(found, surface)
        touches, is_part = beside_large_things(found, surface, width)
        on_it &= found.shapes.axes[:, 1] < MOST_ASPECT * found.shapes.axes[:, 0]
        return _Look(found, on_it & found.is_likely & ~is_part, touches)

    main = look(_WIDTH)
    if (
        main.on_surface.any()
        and (seen := np.median(main.found.widths[main.on_surface])) < 0.75 * width
    ):
        # The first search took a few that touch for one.
        return count_on(image, surface, float(seen))
    if not (clear := main.on_surface & main.found.is_clear).any():
        return Counted(refusal=NO_KERNELS)
    least_area, most_area = np.median(main.found.areas[clear]) * np.array([_SPECK, LARGEST])
    main, coarse = (one.keeping(one.found.areas < most_area) for one in (main, look(_COARSE_WIDTH)))
    if _is_doubtful(*(one.keeping(one.found.areas >= least_area) for one in (main, coarse))):
        return Counted(refusal=UNCLEAR)
    taken = [(main.found, main.on_surface)]
    for found, on_it, _ in (
        [coarse, look(_FINE_WIDTH)] if finest * width > 1.1 * _WIDTH else [coarse]
    ):
        is_new = on_it & found.is_clear & is_surrounded(found, surface) & has_contrast(found)
        for before, kept in taken:
            is_new &= ~np.append(False, kept)[before.labels_at(found.centres)]
            is_new &= ~np.isin(np.arange(len(is_new)) + 1, found.labels_at(before.centres[kept]))
        taken.append((found, is_new))
    kernels: list[Kernel] = []
    specks: list[Kernel] = []
    for found, kept in taken:
        kernels += kernels_of(found, kept & (found.areas >= least_area), image.size)
        specks += kernels_of(found, kept & (found.areas < least_area), image.size)
    kernels.sort(key=lambda kernel: (kernel.box[1], kernel.box[0]))
    return Counted(kernels, [speck.box for speck in specks])


def _is_doubtful(main: _Look, coarse: _Look) -> bool:
    """Heaped kernels hide each other, so few look whole, and two scales divide them otherwise."""
    count, ragged = main.on_surface.sum(), (main.on_surface & ~main.found.is_clear).sum()
    # Where a heap is too dense to show any, only those around it are found.
    if (main.on_surface & main.by_a_heap).sum() > max(_FEW, _MOST_BY_A_HEAP * count):
        return True
    # A small kernel may escape the coarser look, which says nothing against the finer one.
    partners = coarse.found.labels_at(main.found.centres[main.on_surface])
    partners = partners[partners > 0]
    if count <= _FEW:
        # A stain or a chip can pass for a kernel at one scale, but seldom at two.
        return bool(ragged or not count == len(set(partners)) == coarse.on_surface.sum())
    joined = len(partners) - len(np.unique(partners))
    missed = len(np.setdiff1d(np.flatnonzero(coarse.on_surface) + 1, partners))
    return bool(
        ragged > max(1, _MOST_DOUBTFUL * count)
        or joined + missed > max(1, _MOST_DISAGREEMENT * count)
    )
