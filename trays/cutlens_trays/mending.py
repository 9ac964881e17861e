"""Joining the pieces of kernels that the finder has split."""

import numpy as np
from skimage.transform import resize

from cutlens_trays.detection import Detection
from cutlens_trays.shapes import LARGEST_WHOLE, PERFECT_ROUNDNESS, WHOLE_ROUNDNESS, Mask, Shapes

_LONE_ROUNDNESS = 0.93
_USUAL_SIZE, _MOST_OWN = 0.4, 0.55


def rejoined(found: Detection) -> Detection:
    """Join two pieces that make one usual kernel, since a deep crease can pass for a seam."""
    if not found.is_clear.any():
        return found
    labels = found.labels
    sides = (labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])
    touching = [np.stack([a[at], b[at]], 1) for a, b in sides for at in [(a != b) & (a * b > 0)]]
    pairs = np.unique(np.sort(np.concatenate(touching)), axis=0) - 1
    wholes = Shapes.of(found.sums[pairs].sum(1))
    largest = LARGEST_WHOLE * np.quantile(found.shapes.areas[found.is_clear], 0.65)
    is_whole = (wholes.roundness >= WHOLE_ROUNDNESS) & (wholes.areas <= largest)
    owners, confidences = np.arange(len(found.areas)), found.confidences.copy()
    is_free = np.ones(len(owners), bool)
    for first, second in pairs[is_whole][np.argsort(-wholes.roundness[is_whole])]:
        if is_free[first] and is_free[second]:
            is_free[[first, second]], owners[second] = False, first
            confidences[first] = confidences[[first, second]].max()
    return found.relabelled(np.append(0, owners + 1)[labels], confidences)


def joined_as_in(found: Detection, coarser: Detection, trusted: Mask) -> Detection:
    """Join the pieces of large or wrinkled kernels that are whole at a coarser scale."""
    if not found.is_clear.any():
        return found
    usual, count = np.median(found.areas[found.is_clear]), len(coarser.areas) + 1
    is_whole = trusted & coarser.is_clear & (coarser.shapes.roundness >= _LONE_ROUNDNESS)
    owners = coarser.labels_at(found.centres)
    # Kernels that are round, or sure and of the usual size, are no pieces.
    is_own = found.is_clear & (abs(np.log(found.areas / usual)) < _USUAL_SIZE)
    is_own |= found.is_clear & (found.shapes.roundness >= PERFECT_ROUNDNESS)
    own = np.bincount(owners[is_own], found.areas[is_own], count)[1:]
    pieces = np.bincount(owners, minlength=count)[1:]
    seen = np.bincount(owners, found.areas * found.is_likely, count)[1:]
    is_broken = ((pieces > 1) | (seen < 0.5 * coarser.areas)) & (own < _MOST_OWN * coarser.areas)
    is_taken = np.append(False, is_whole & is_broken & (pieces > 0))
    labels = np.where(np.append(False, is_taken[owners])[found.labels], 0, found.labels)
    parts = resize(coarser.labels * is_taken[coarser.labels], labels.shape, order=0)
    labels = np.where((parts > 0) & (labels == 0), len(found.areas) + parts, labels)
    return found.relabelled(labels, np.append(found.confidences, coarser.confidences))
