"""Correcting the finder by what outlines show."""

import numpy as np
from scipy import ndimage
from skimage.transform import resize

from cutlens_core.trays.detection import Detection
from cutlens_core.trays.regions import Surface, are_alike
from cutlens_core.trays.shapes import (
    CLEAR_ROUNDNESS,
    WHOLE_ROUNDNESS,
    Mask,
    Shapes,
    half_of,
    sums_of,
)

# Of a usual kernel's area.
LARGEST, _LARGEST_WHOLE, _LEAST_MISSED = 12, 1.5, 0.4
_LONE_ROUNDNESS, MOST_ASPECT = 0.93, 7
_ENOUGH_TO_GO_BY = 5
_USUAL_SIZE, _PERFECT_ROUNDNESS, _MOST_OWN = 0.4, 0.98, 0.55


def rejoined(found: Detection) -> Detection:
    """A deep crease can pass for a seam, but then the halves make one usual kernel."""
    if not found.is_clear.any():
        return found
    labels = found.labels
    sides = (labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])
    touching = [np.stack([a[at], b[at]], 1) for a, b in sides for at in [(a != b) & (a * b > 0)]]
    pairs = np.unique(np.sort(np.concatenate(touching)), axis=0) - 1
    wholes = Shapes.of(found.sums[pairs].sum(1))
    largest = _LARGEST_WHOLE * np.quantile(found.shapes.areas[found.is_clear], 0.65)
    is_whole = (wholes.roundness >= WHOLE_ROUNDNESS) & (wholes.areas <= largest)
    owners, confidences = np.arange(len(found.areas)), found.confidences.copy()
    is_free = np.ones(len(owners), bool)
    for first, second in pairs[is_whole][np.argsort(-wholes.roundness[is_whole])]:
        if is_free[first] and is_free[second]:
            is_free[[first, second]], owners[second] = False, first
            confidences[first] = confidences[[first, second]].max()
    return found.relabelled(np.append(0, owners + 1)[labels], confidences)


def divided(found: Detection) -> Detection:
    """Two that lie side by side can pass for one, but then it has a waist."""
    labels, confidences = found.labels.copy(), found.confidences.tolist()
    windows = ndimage.find_objects(labels)
    is_large = found.areas > _LARGEST_WHOLE * np.median(found.areas) if windows else False
    for index in np.flatnonzero((found.shapes.roundness < WHOLE_ROUNDNESS) | is_large):
        window = labels[windows[index]]
        half = half_of(ndimage.binary_fill_holes(is_own := window == index + 1))
        if half is not None:
            confidences.append(confidences[index])
            window[half & is_own] = len(confidences)
    return found.relabelled(labels, np.array(confidences))


def joined_as_in(found: Detection, coarser: Detection, trusted: Mask) -> Detection:
    """A large or wrinkled kernel falls to pieces, but is whole when seen from further off."""
    if not found.is_clear.any():
        return found
    usual, count = np.median(found.areas[found.is_clear]), len(coarser.areas) + 1
    is_whole = trusted & coarser.is_clear & (coarser.shapes.roundness >= _LONE_ROUNDNESS)
    owners = coarser.labels_at(found.centres)
    # Kernels that are round, or sure and of the usual size, are no pieces.
    is_own = found.is_clear & (abs(np.log(found.areas / usual)) < _USUAL_SIZE)
    is_own |= found.is_clear & (found.shapes.roundness >= _PERFECT_ROUNDNESS)
    own = np.bincount(owners[is_own], found.areas[is_own], count)[1:]
    pieces = np.bincount(owners, minlength=count)[1:]
    seen = np.bincount(owners, found.areas * found.is_likely, count)[1:]
    is_broken = ((pieces > 1) | (seen < 0.5 * coarser.areas)) & (own < _MOST_OWN * coarser.areas)
    is_taken = np.append(False, is_whole & is_broken & (pieces > 0))
    labels = np.where(np.append(False, is_taken[owners])[found.labels], 0, found.labels)
    parts = resize(coarser.labels * is_taken[coarser.labels], labels.shape, order=0)
    labels = np.where((parts > 0) & (labels == 0), len(found.areas) + parts, labels)
    return found.relabelled(labels, np.append(found.confidences, coarser.confidences))


def completed(found: Detection, surface: Surface) -> Detection:
    """The finder misses or splits very long and very large kernels, which their colour shows."""
    if found.is_clear.sum() < _ENOUGH_TO_GO_BY:
        return found
    usual = np.median(found.shapes.areas[found.is_clear])
    is_kernel = ~surface.could_show(found.pixels)
    is_kernel &= are_alike(found.pixels, np.median(found.colours[found.is_clear], 0))
    found = _with_round_parts(found, is_kernel, usual, _LONE_ROUNDNESS)
    is_missed = is_kernel & ~np.append(False, found.is_likely)[found.labels]
    return rejoined(_with_round_parts(found, is_missed, usual, CLEAR_ROUNDNESS))


def _with_round_parts(found: Detection, mask: Mask, area: float, roundness: float) -> Detection:
    parts, count = ndimage.label(ndimage.binary_opening(mask))
    shapes = Shapes.of(sums_of(parts, count))
    is_one = (shapes.areas >= _LEAST_MISSED * area) & (shapes.areas < LARGEST * area)
    is_one &= shapes.roundness >= roundness
    is_one &= shapes.axes[:, 1] < MOST_ASPECT * shapes.axes[:, 0]
    taken = np.append(False, is_one)[parts]
    # What the finder saw there gives way, but two kernels that it was sure of stay two.
    inside = np.bincount(found.labels[taken], minlength=len(found.areas) + 1)[1:]
    is_inside = inside > found.shapes.areas / 2
    x, y = found.shapes.centres.astype(int).T
    usual = found.is_clear & (found.shapes.roundness >= WHOLE_ROUNDNESS) & is_inside
    covered = np.bincount(parts[y, x][usual], found.shapes.areas[usual], count + 1)[1:]
    stays = np.append(False, covered > 0.6 * shapes.areas)[parts]
    taken &= ~stays
    gives_way = is_inside & ~stays[y, x]
    labels = np.where(np.append(False, gives_way)[found.labels], 0, found.labels)
    labels = np.where(taken, len(found.areas) + parts, labels)
    return found.relabelled(labels, np.append(found.confidences, np.ones(count)))
