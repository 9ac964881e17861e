"""Counting the kernels on a surface, at the scale that suits them, and doubting the count."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from cutlens_core.photos.decode import Box
from cutlens_core.trays.detection import Detection, detect, values_at
from cutlens_core.trays.kernel import Kernel, kernels_of
from cutlens_core.trays.mending import (
    LARGEST,
    MOST_ASPECT,
    completed,
    divided,
    joined_as_in,
    rejoined,
)
from cutlens_core.trays.regions import Surface
from cutlens_core.trays.shapes import Mask
from cutlens_core.trays.surface import (
    beside_large_things,
    has_contrast,
    is_surrounded,
    stand_out,
    strips_in,
)

NO_KERNELS, NO_SURFACE = "no kernels found", "no surface found"
TOO_SMALL, UNCLEAR = "kernels too small", "kernels heaped or unclear"

# The usual kernel's width when they are counted, and when the large and the small are sought.
_WIDTH, _COARSE_WIDTH, _FAR_WIDTH, _FINE_WIDTH = 14, 10, 5, 26
_LEAST_WIDTH = 7
_MOST_PIXELS = 3_000_000
# Of the usual kernel's area.
_SPECK, _IN_A_ROW, _LARGE = 0.12, 1.6, 3
# Shares of the kernels. One is allowed, unless there are very few.
_MOST_DOUBTFUL, _MOST_DISAGREEMENT = 0.12, 0.08
_MOST_BY_A_HEAP, _MOST_BURIED, _FAR_CLEARER = 0.15, 0.03, 4
FEW = 3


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

    @property
    def buried(self) -> float:
        """The share of the kernels' area that seems to lie under others."""
        own = np.append(False, self.on_surface)[self.found.labels]
        return float(self.found.buried[own].sum() / max(1, own.sum()))

    @property
    def ragged(self) -> int:
        return int((self.on_surface & ~self.found.is_clear).sum())

    @property
    def is_tidy(self) -> bool:
        few = _MOST_DOUBTFUL / 3 * self.on_surface.sum()
        is_by_a_heap = (self.on_surface & self.by_a_heap).any()
        return self.ragged < few and self.buried < _MOST_BURIED and not is_by_a_heap


def count_on(image: Image.Image, surface: Surface, width: float) -> Counted:
    """`width` is about the usual kernel's."""
    low, high = surface.outline.min(0) - 2 * width, surface.outline.max(0) + 2 * width
    left, top, right, bottom = np.clip([*low, *high], 0, 2 * image.size).tolist()
    finest = math.sqrt(_MOST_PIXELS / ((right - left) * (bottom - top)))
    if width * min(1, finest) < _LEAST_WIDTH:
        return Counted(refusal=TOO_SMALL)

    def look(at_width: float, *coarser: _Look) -> _Look:
        found = detect(image, (left, top, right, bottom), min(finest, at_width / width))
        found = divided(completed(rejoined(found), surface))
        for each in coarser:
            found = joined_as_in(found, each.found, each.on_surface)
        on_it = surface.holds(found.centres, width / 4) & stand_out(found, surface)
        touches, is_part = beside_large_things(found, surface, width)
        on_it &= found.shapes.axes[:, 1] < MOST_ASPECT * found.shapes.axes[:, 0]
        return _Look(found, on_it & found.is_likely & ~is_part, touches)

    far = look(_FAR_WIDTH)
    coarse = look(_COARSE_WIDTH, far)
    main = look(_WIDTH, coarse, far)
    if (
        main.on_surface.any()
        and (seen := np.median(main.found.widths[main.on_surface])) < 0.75 * width
    ):
        # The first search took a few that touch for one.
        return count_on(image, surface, float(seen))
    if not (clear := main.on_surface & main.found.is_clear).any():
        return Counted(refusal=NO_KERNELS)
    usual = np.median(main.found.areas[clear])
    least_area, strips = _SPECK * usual, strips_in(coarse.found, surface)

    def without_large_things(one: _Look) -> _Look:
        # A ruler's end passes for a large kernel. Usual ones may well lie in a row.
        on_a_strip = values_at(strips, (one.found.centres - (left, top)) / coarse.found.pixel)
        return one.keeping(one.found.areas < usual * np.where(on_a_strip, _IN_A_ROW, LARGEST))

    main, coarse, far = map(without_large_things, (main, coarse, far))
    far = far.keeping(far.found.areas > _LARGE * usual)
    whole, coarsely = (one.keeping(one.found.areas >= least_area) for one in (main, coarse))
    others = [coarse, far]
    if whole.buried > max(_MOST_BURIED, _FAR_CLEARER * coarsely.buried) and coarsely.is_tidy:
        # From close by, the creases of crowded kernels pass for seams between more of them.
        main, others = coarse, [far]
    elif _is_doubtful(whole, coarsely, _LARGE * usual):
        return Counted(refusal=UNCLEAR)
    elif finest * width > 1.1 * _WIDTH:
        others.append(look(_FINE_WIDTH))
    taken = [(main.found, main.on_surface)]
    for found, on_it, _ in others:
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


def _is_doubtful(main: _Look, coarse: _Look, large: float) -> bool:
    """Heaped kernels hide each other, so few look whole, and two scales divide them otherwise."""
    count, ragged = main.on_surface.sum(), main.ragged
    if main.buried > _MOST_BURIED:
        return True
    # Where a heap is too dense to show any, only those around it are found.
    if (main.on_surface & main.by_a_heap).sum() > max(FEW, _MOST_BY_A_HEAP * count):
        return True
    # A small kernel may escape the coarser look, which says nothing against the finer one.
    partners = coarse.found.labels_at(main.found.centres[main.on_surface])
    partners = partners[partners > 0]
    if count <= FEW:
        # A stain or a chip can pass for a kernel at one scale, but seldom at two.
        return bool(ragged or not count == len(set(partners)) == coarse.on_surface.sum())
    joined = len(partners) - len(np.unique(partners))
    expected = coarse.on_surface & (coarse.found.areas < large)
    missed = len(np.setdiff1d(np.flatnonzero(expected) + 1, partners))
    return bool(
        ragged > max(1, _MOST_DOUBTFUL * count)
        or joined + missed > max(1, _MOST_DISAGREEMENT * count)
    )
