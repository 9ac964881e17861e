"""How large, long and round the regions of a picture are."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]

# An ellipse fills all of the ellipse that has its moments. Two that touch mostly fill under 0.9.
CLEAR_ROUNDNESS, WHOLE_ROUNDNESS, PERFECT_ROUNDNESS = 0.9, 0.96, 0.98
# One kernel's area, in usual kernels.
LARGEST_WHOLE = 1.5
_MOST_ASPECT = 7


class Shapes(NamedTuple):
    areas: Numbers
    centres: Numbers
    axes: Numbers  # The width, then the length.
    roundness: Numbers

    @classmethod
    def of(cls, sums: Numbers) -> Self:
        """Make shapes from each one's sums of 1, x, y, xx, xy, yx and yy."""
        areas, centres = sums[:, 0], sums[:, 1:3] / sums[:, :1]
        squares = (sums[:, 3:] / sums[:, :1]).reshape(-1, 2, 2)
        spreads = np.linalg.eigvalsh(squares - centres[:, None] * centres[:, :, None])
        axes = 4 * np.sqrt(spreads.clip(0) + 1 / 12)
        return cls(areas, centres, axes, areas / (np.pi / 4 * axes.prod(1)))

    @property
    def is_stout(self) -> Mask:
        """Whether each is short enough for its width to be a kernel."""
        return self.axes[:, 1] < _MOST_ASPECT * self.axes[:, 0]


def sums_of(labels: NDArray[np.int32], count: int) -> Numbers:
    rows, columns = np.nonzero(labels)
    owner, x, y = labels[rows, columns] - 1, columns + 0.5, rows + 0.5
    terms = (None, x, y, x * x, x * y, x * y, y * y)
    return np.stack([np.bincount(owner, each, count) for each in terms], 1)
