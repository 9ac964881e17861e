"""Choosing, on the validation photos, when to give no answer."""

from collections.abc import Sequence

import numpy as np

from cutlens_export.manifest import Threshold
from cutlens_export.verdict import Outputs, top_label

WANTED_ACCURACY = 0.97
# A small validation part without a mistake must not switch the threshold off.
CONFIDENCE_RANGE = (0.6, 0.95)


def fit_thresholds(outputs: Sequence[Outputs], truth: Sequence[int]) -> tuple[Threshold, ...]:
    """The lowest confidence at which the answers given are right often enough."""
    confidence = np.array([output["confidence"].item() for output in outputs])
    right = np.equal([top_label(output) for output in outputs], truth)
    for minimum in np.linspace(*CONFIDENCE_RANGE, 36).round(2):
        answered = right[confidence >= minimum]
        if answered.size and answered.mean() >= WANTED_ACCURACY:
            break
    return (Threshold(score="confidence", minimum=minimum, outcome="unsure"),)
