"""Choosing the plate, dish, sheet or tray that the kernels lie on."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cutlens_core.trays.detection import Detection, values_at
from cutlens_core.trays.regions import Regions, Surface, are_alike
from cutlens_core.trays.shapes import Mask, Shapes, sums_of

# Of the points around a kernel. The rest may be on its neighbours.
_LEAST_SURROUND = 0.3
_LEAST_FILLED, _NEATLY_FILLED = 0.5, 0.8
# Of the photo.
_LEAST_DISH = 0.06
# A surface is at least this many kernels across.
_LEAST_ACROSS = 3
# In squares of a kernel's width.
_LEAST_THING = 3
_STRIP_ASPECT, _STRIP_ROUNDNESS = 6, 0.75
_RIVAL, _MOST_ASTRAY = 0.6, 4
# Of the places that a surface grows by, on a grid with so many on a side.
_LEAST_BELONGING, _PLACES = 0.85, 120
_LEAST_CONTRAST = 20  # Of 255.


@dataclass(frozen=True)
class Lying:
    """The clear kernels on one surface, at the level that shows them best."""

    surface: Surface
    level: Detection
    kernels: Mask
    merit: float
    is_neat: bool

    @property
    def width(self) -> float:
        return float(np.median(self.level.widths[self.kernels]))


def lying_on_surfaces(regions: Regions, levels: list[Detection]) -> list[Lying]:
    """The likeliest first."""
    found = []
    at_centres = [regions.numbers_at(level.centres) for level in levels]
    around = [regions.numbers_at(level.rings(3 * regions.pixel.max())) for level in levels]
    for number, region in regions.by_number.items():
        surface = region.surface
        if _is_under_a_dish(surface, regions):
            continue
        corners = surface.outline / regions.size
        off_centre = np.linalg.norm((corners.min(0) + corners.max(0)) / 2 - 0.5)
        prominence = surface.area**0.5 * np.exp(-((off_centre / 0.5) ** 2))
        each = []
        for level, centres, rings in zip(levels, at_centres, around, strict=True):
            inside = surface.holds(level.centres) & stand_out(level, surface) & (centres != number)
            inside &= _LEAST_ACROSS * level.widths < surface.area**0.5
            # The surface shows around a cluster, but not within it.
            outer = inside & ((rings == number).mean(1) >= _LEAST_SURROUND)
            on_it = inside & np.isin(level.clusters, level.clusters[outer])
            clear = on_it & level.is_clear
            filled = region.filled + level.areas[clear].sum() / surface.area
            if clear.any() and filled > _LEAST_FILLED:
                # Chips in a floor are ragged, so most of them are not clear.
                evidence = level.areas[clear].sum() * (clear.sum() / on_it.sum()) ** 4
                merit = prominence * evidence**0.5
                each.append(Lying(surface, level, clear, merit, filled > _NEATLY_FILLED))
        # From afar, a round cluster passes for one kernel as large as all of its own.
        found += sorted(each, key=lambda lying: lying.merit * lying.kernels.sum() ** 0.25)[-1:]
    return sorted(found, key=lambda lying: -lying.merit)


def whole_surface(best: Lying, others: list[Lying]) -> Surface | None:
    """Shadows and kernels divide a surface into parts. None if another surface could be meant."""
    surface, level, width = best.surface, best.level, best.width
    colour = np.median(level.colours[best.kernels], 0)
    is_alike = level.is_clear & (abs(np.log(level.widths / width)) < 0.5)
    is_alike &= stand_out(level, surface) & is_surrounded(level, surface)
    is_sure = is_alike & are_alike(level.colours, colour) & has_contrast(level)
    parts = [*zip(level.rings()[is_alike], is_sure[is_alike], strict=True)]
    parts += [
        (other.surface.outline, other.surface.holds(level.centres[is_sure]).sum() > 1)
        for other in others
        if surface.could_show(other.surface.colour) and abs(np.log(other.width / width)) < 0.35
    ]
    steps = np.linspace(level.box[:2], level.box[2:], _PLACES).T
    places = np.stack(np.meshgrid(*steps), 2).reshape(-1, 2)
    colours, is_kernel = level.colours_at(places), level.labels_at(places) > 0
    belongs = surface.could_show(colours) | (is_kernel & are_alike(colours, colour))
    while parts := [part for part in parts if not surface.holds(part[0], width / 4).all()]:
        if not any(is_near := [surface.holds(points, 2 * width).any() for points, _ in parts]):
            break
        points, sure = parts.pop(int(np.argmax(is_near)))
        wider = Surface.around(np.concatenate([surface.outline, points]), surface.colour)
        # Or it would reach across the rim, to something of the same colour beyond.
        if sure or _mostly(belongs[wider.holds(places) & ~surface.holds(places)]):
            surface = wider
    if (is_sure & ~surface.holds(level.centres)).sum() > max(_MOST_ASTRAY, is_sure.sum() / 10):
        return None
    rivals = (other for other in others if other.merit > _RIVAL * best.merit)
    is_clear = all(surface.holds(each.level.centres[each.kernels]).mean() > 0.5 for each in rivals)
    return surface if is_clear else None


def _mostly(belongs: Mask) -> bool:
    return bool(belongs.sum() >= _LEAST_BELONGING * len(belongs))


def stand_out(found: Detection, surface: Surface) -> Mask:
    return surface.sets_off(found.colours)


def has_contrast(found: Detection) -> Mask:
    """With all around it but other kernels. A shadow's hollow or a long kernel's tip has none."""
    rings = found.rings()
    is_alike = abs(found.colours_at(rings) - found.colours[:, None]).max(2) < _LEAST_CONTRAST
    return ~(is_alike & (found.labels_at(rings) == 0)).any(1)


def beside_large_things(found: Detection, surface: Surface, width: float) -> tuple[Mask, Mask]:
    """Those that touch something of their own colour, such as a heap or a ruler, and its parts."""
    is_kernel = np.append(False, found.is_likely)[found.labels[::2, ::2]]
    is_other = ~surface.could_show(found.pixels[::2, ::2]) & ~is_kernel
    things, _ = ndimage.label(ndimage.binary_opening(is_other))
    is_large = np.bincount(things.ravel()) * 4 * found.pixel.prod() > _LEAST_THING * width**2
    rings = found.rings()
    on_one = values_at(is_large[things] & (things > 0), (rings - found.box[:2]) / found.pixel / 2)
    is_alike = abs(found.colours_at(rings) - found.colours[:, None]).max(2) < 2 * _LEAST_CONTRAST
    touches = (on_one & is_alike).any(1)
    on_both_sides = (on_one & (np.roll(on_one, 5, 1) | np.roll(on_one, 6, 1))).any(1)
    return touches, np.where(found.is_clear, touches & on_both_sides, on_one.any(1))


def strips_in(found: Detection, surface: Surface) -> Mask:
    """Rulers and the like: long, straight and solid. It covers the detection's pixels."""
    things, count = ndimage.label(ndimage.binary_opening(~surface.could_show(found.pixels)))
    shapes = Shapes.of(sums_of(things, count))
    is_long = shapes.axes[:, 1] > _STRIP_ASPECT * shapes.axes[:, 0]
    return np.append(False, is_long & (shapes.roundness > _STRIP_ROUNDNESS))[things]


def is_surrounded(found: Detection, surface: Surface) -> Mask:
    return surface.could_show(found.colours_at(found.rings())).mean(1) >= _LEAST_SURROUND


def _is_under_a_dish(surface: Surface, regions: Regions) -> bool:
    """A table's knots and crumbs are not counted, even if the plate on it is empty."""
    for region in regions.by_number.values():
        inner = region.surface
        is_large = _LEAST_DISH * math.prod(regions.size) < inner.area < 0.9 * surface.area
        girth = np.linalg.norm(inner.outline - np.roll(inner.outline, 1, 0), axis=1).sum()
        is_dish = is_large and region.filled > 0.9 and girth**2 < 18.5 * inner.area
        if is_dish and surface.holds(inner.outline).mean() > 0.6:
            return True
    return False
