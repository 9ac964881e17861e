"""How large, long and round the regions of a picture are."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.morphology import convex_hull_image

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]

# An ellipse fills all of the ellipse that has its moments. Two that touch mostly fill under 0.9.
CLEAR_ROUNDNESS, WHOLE_ROUNDNESS = 0.9, 0.96
_LEAST_NOTCH = 2.5


class Shapes(NamedTuple):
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


def half_of(mask: Mask) -> Mask | None:
    """The side beyond the line between its two deepest notches, if both sides are then round."""
    hull = convex_hull_image(mask)
    notches, count = ndimage.label(hull & ~mask)
    depths = ndimage.distance_transform_edt(np.pad(hull, 1))[1:-1, 1:-1]
    tips = ndimage.maximum_position(depths, notches, range(1, count + 1)) if count > 1 else []
    tips = sorted(
        (tip for tip in tips if depths[tip] >= _LEAST_NOTCH), key=lambda tip: -depths[tip]
    )
    if len(tips) < 2:
        return None
    (y0, x0), (y1, x1), (y, x) = *tips[:2], np.indices(mask.shape)
    beyond = (x - x0) * (y1 - y0) > (y - y0) * (x1 - x0)
    halves = Shapes.of(sums_of(mask * (1 + beyond), 2).clip(1e-9))
    is_pair = halves.roundness.min() >= CLEAR_ROUNDNESS and halves.areas.min() > mask.sum() / 4
    return beyond if is_pair else None


def sums_of(labels: NDArray[np.int32], count: int) -> Numbers:
    rows, columns = np.nonzero(labels)
    owner, x, y = labels[rows, columns] - 1, columns + 0.5, rows + 0.5
    terms = (None, x, y, x * x, x * y, x * y, y * y)
    return np.stack([np.bincount(owner, each, count) for each in terms], 1)
