"""Finding each kernel in a photo of a tray."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
from scipy import ndimage
from skimage.morphology import remove_small_holes

from cutlens_core.errors import InputError
from cutlens_core.photos.decode import Box, Photo
from cutlens_core.photos.preprocessing import Pixels
from cutlens_core.trays.foreground import Mask, Plane, contrast_with_tray, foreground
from cutlens_core.trays.grid import MAX_KERNELS, Grid, GridError
from cutlens_core.trays.separation import depth_inside, divide_at_necks, divide_at_notches

# A 12 MP photo is decoded whole, because each kernel is a small part of it.
TRAY_MIN_SIDE = 2000
_WORKING_PIXELS = 2_000_000
_DUST_PIXELS = 24
_LEAST_USUAL_RADIUS = 3.5
# As shares of the usual kernel's area.
_SPECK, _BLEMISH = 0.12, 0.08


@dataclass(frozen=True)
class Patch:
    """A connected part of the working picture."""

    mask: Mask
    top: int
    left: int

    @property
    def window(self) -> tuple[slice, slice]:
        height, width = self.mask.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    @cached_property
    def area(self) -> int:
        return int(self.mask.sum())

    @cached_property
    def radius(self) -> float:
        return float(depth_inside(self.mask).max())

    @cached_property
    def extents(self) -> tuple[float, float]:
        """Its width and length, along its own axes."""
        points = np.argwhere(self.mask).astype(np.float32)
        points -= points.mean(0)
        width, length = np.ptp(points @ np.linalg.eigh(points.T @ points)[1], axis=0) + 1
        return float(width), float(length)

    def parts(self, labels: np.ndarray) -> Iterator["Patch"]:
        for label, window in enumerate(ndimage.find_objects(labels.astype(np.int32)), 1):
            if window:
                top, left = self.top + window[0].start, self.left + window[1].start
                yield Patch(labels[window] == label, top, left)


@dataclass(frozen=True)
class Kernel:
    box: Box  # In the decoded photo.
    mask: Mask  # Covers the box, at a size of its own.
    at_edge: bool  # Partly outside the photo, so its shape is unknown.
    cell: Box | None = None


@dataclass(frozen=True)
class Tray:
    photo: Photo
    kernels: list[Kernel]  # From top to bottom.
    colour: tuple[int, int, int]


@dataclass(frozen=True)
class _Usual:
    area: float
    radius: float
    length: float


def find_kernels(photo: Photo, source: object, grid: Grid | None = None) -> Tray:
    scale = min(1, math.sqrt(_WORKING_PIXELS / math.prod(photo.size)))
    width, height = (max(1, round(side * scale)) for side in photo.size)
    pixels = np.asarray(photo.to_srgb((width, height)))
    across, down = photo.size[0] / width, photo.size[1] / height

    def in_photo(rows: slice, columns: slice) -> Box:
        return columns.start * across, rows.start * down, columns.stop * across, rows.stop * down

    found = _in_cells(pixels, grid, source) if grid else [(patch, None) for patch in _loose(pixels)]
    if len(found) > MAX_KERNELS:
        raise InputError(
            f"{source}: shows over {MAX_KERNELS:,} kernels, which is the limit, or a background "
            "that is not plain",
            "too_many_kernels",
        )
    kernels, bare = [], np.ones((height, width), bool)
    for patch, cell in found:
        whole = np.zeros((height, width), bool)
        whole[patch.window] = patch.mask
        bare[patch.window] &= ~patch.mask
        on_edge = max(whole[0].sum(), whole[-1].sum(), whole[:, 0].sum(), whole[:, -1].sum())
        kernels.append(
            Kernel(
                box=in_photo(*patch.window),
                mask=ndimage.binary_fill_holes(patch.mask),
                at_edge=bool(on_edge > patch.radius),
                cell=in_photo(*cell) if cell else None,
            )
        )
    red, green, blue = map(int, np.median(pixels[bare][::16], 0) if bare.any() else (0, 0, 0))
    return Tray(photo, kernels, (red, green, blue))


def _loose(pixels: Pixels) -> list[Patch]:
    contrast = contrast_with_tray(pixels)
    clumps = _clumps(foreground(contrast))
    kernels = _kernels_in(contrast, clumps)
    # A dish on a table is itself the one large thing found, and the kernels are inside it.
    largest = max(clumps, key=lambda clump: clump.area, default=None)
    if largest and largest.area > 0.12 * contrast.size:
        dish = np.zeros(contrast.shape, bool)
        dish[largest.window] = ndimage.binary_fill_holes(largest.mask)
        if depth_inside(dish[::4, ::4]).max() * 4 > 0.2 * min(dish.shape):
            dish = ndimage.minimum_filter(dish, 1 + min(dish.shape) // 50)
            on_dish = contrast_with_tray(pixels, dish)
            inside = _kernels_in(on_dish, _clumps(foreground(on_dish)))
            if len(inside) > max(2, 2 * sum(dish[k.window].any() for k in kernels)):
                kernels = inside
    return sorted(kernels, key=lambda kernel: (kernel.top, kernel.left))


def _kernels_in(contrast: Plane, clumps: list[Patch]) -> list[Patch]:
    strips = np.zeros(contrast.shape, bool)
    for clump in clumps:
        if _is_strip(clump, min(contrast.shape)):
            strips[clump.window] |= ndimage.binary_fill_holes(clump.mask)
    if strips.any():
        strips = ndimage.maximum_filter(strips, 9)
        clumps = _clumps(foreground(contrast, strips) & ~strips)
    if not clumps or len(clumps) > 10 * MAX_KERNELS:
        return clumps
    # Twice, because the first guess at a kernel's size comes from whole clumps.
    usual = small = _usual(clumps)
    for _ in range(2):
        pieces = [piece for clump in clumps for piece in _at_necks(clump, usual, small.radius)]
        # Dividing goes by the small kernels, whose necks a large one's scale would smooth away.
        usual, small = (_usual(pieces or clumps, share) for share in (0.5, 0.15))
    kernels = [
        kernel
        for piece in pieces
        if piece.radius < 3 * usual.radius and piece.extents[1] < 4 * usual.length
        for part in divide_at_notches(piece.mask, (small.radius + usual.radius) / 2, small.area)
        for kernel in piece.parts(part)
    ]
    return [kernel for kernel in kernels if _could_be_a_kernel(kernel, usual)]


def _could_be_a_kernel(patch: Patch, usual: _Usual) -> bool:
    """Not a speck, a hair or a shadow's edge."""
    width, length = patch.extents
    is_thick = patch.radius >= max(2, usual.radius / 4) and length < 10 * width
    return is_thick and patch.area >= _SPECK * usual.area and usual.radius >= _LEAST_USUAL_RADIUS


def _clumps(mask: Mask) -> list[Patch]:
    labels, _ = ndimage.label(mask)
    labels[(np.bincount(labels.ravel()) < _DUST_PIXELS)[labels]] = 0
    return list(Patch(mask, 0, 0).parts(labels))


def _is_strip(clump: Patch, short_side: int) -> bool:
    """A ruler or a strip of paper: long, and straight-sided, which no row of kernels is."""
    if math.hypot(*clump.mask.shape) < short_side / 4:
        return False
    filled = Patch(ndimage.binary_fill_holes(clump.mask), 0, 0)
    width, length = filled.extents
    return length > 2.5 * width and filled.area > 0.87 * width * length


def _at_necks(clump: Patch, usual: _Usual, radius: float) -> Iterator[Patch]:
    if clump.area < _SPECK * usual.area and clump.radius < usual.radius / 3:
        return
    # Larger holes are the gaps between kernels.
    mask = remove_small_holes(np.pad(clump.mask, 1), max_size=int(_BLEMISH * usual.area))
    yield from clump.parts(divide_at_necks(mask[1:-1, 1:-1], radius))


def _usual(patches: list[Patch], share: float = 0.5) -> _Usual:
    """Quantiles in which dust counts for little, and one large thing for no more than a kernel."""
    areas = np.array([patch.area for patch in patches])
    weights = areas.clip(max=np.sort(areas)[-4 if len(areas) > 3 else -1])
    measures = [(patch.area, patch.radius, patch.extents[1]) for patch in patches]
    return _Usual(*np.quantile(measures, share, 0, weights=weights, method="inverted_cdf"))


def _in_cells(
    pixels: Pixels, grid: Grid, source: object
) -> list[tuple[Patch, tuple[slice, slice] | None]]:
    """The largest thing in each cell. An empty pit gives none."""
    (height, width), (left, top, right, bottom) = pixels.shape[:2], grid.box
    rows = np.linspace(top * height, bottom * height, grid.rows + 1).round().astype(int)
    columns = np.linspace(left * width, right * width, grid.columns + 1).round().astype(int)
    if min(np.diff(rows).min(), np.diff(columns).min()) < 8:
        raise GridError(f"{source}: is too small for a grid of {grid.rows}x{grid.columns}")
    within = np.zeros((height, width), bool)
    within[rows[0] : rows[-1], columns[0] : columns[-1]] = True
    mask = foreground(contrast_with_tray(pixels, within), ~within)
    found = []
    for down, across in product(pairwise(rows.tolist()), pairwise(columns.tolist())):
        cell = slice(*down), slice(*across)
        if clumps := _clumps(mask[cell]):
            largest = max(clumps, key=lambda clump: clump.area)
            found.append(
                (Patch(largest.mask, down[0] + largest.top, across[0] + largest.left), cell)
            )
    usual = _usual([patch for patch, _ in found]) if found else _Usual(0, 0, 0)
    return [(patch, cell) for patch, cell in found if _could_be_a_kernel(patch, usual)]
