"""What a run of format 1 lacks. It has no likeness, and left its thresholds to export."""

from collections.abc import Sequence

import numpy as np

from cutlens_core.bundle.manifest import Outputs, Threshold
from cutlens_core.verdicts.verdict import top_label
from cutlens_training.evaluation.thresholds import distance_threshold, retake_thresholds

# An unfinished run goes on to the length that it began with.
EPOCHS = {"phone": 45, "resnet18": 10, "arcface-resnet18": 10}


def thresholds(
    plain: Sequence[Outputs], stressed: Sequence[Outputs], truth: Sequence[int]
) -> list[Threshold]:
    """From the validation photos, by the rule that gave the run's first bundles their verdicts."""
    confidence = np.array([each["confidence"].item() for each in plain])
    right = np.equal([top_label(each) for each in plain], truth)
    for minimum in np.linspace(0.75, 0.85, 11).round(2):
        answered = right[confidence >= minimum]
        if answered.size and answered.mean() >= 0.98:
            break
    both = [*plain, *stressed]
    return [
        *retake_thresholds(both),
        distance_threshold([each["distance"].item() for each in both], len(plain)),
        Threshold(score="confidence", minimum=minimum, outcome="unsure"),
    ]
