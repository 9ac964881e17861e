"""Making confidence mean what it says, and measuring whether it does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from cutlens_core.bundle.manifest import Calibration, Coverage
from cutlens_training.dataset.split import Example
from cutlens_training.evaluation.metrics import group_weights

_TEMPERATURE_RANGE = (0.1, 10)
_BINS = 10
_SHARES_ANSWERED = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)


def choose_temperature(logits: NDArray[np.floating[Any]], examples: Sequence[Example]) -> float:
    """Fit temperature scaling (Guo et al. 2017), with groups weighted as for the thresholds."""
    truth, weights = [example.label for example in examples], group_weights(examples)
    # Platt's soft targets: a few photos without a mistake don't prove certainty.
    doubt = 1 / (len(truth) + 2)
    targets = np.where(
        np.eye(logits.shape[1], dtype=bool)[truth], 1 - doubt, doubt / (logits.shape[1] - 1)
    )

    def loss(temperature: float) -> float:
        return -weights @ (targets * log_softmax(logits / temperature, axis=1)).sum(1)

    return float(minimize_scalar(loss, bounds=_TEMPERATURE_RANGE).x)


def measure_calibration(
    probabilities: NDArray[np.float32], truth: NDArray[np.int64]
) -> Calibration:
    confidence, right = probabilities.max(1), probabilities.argmax(1) == truth
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    surest_first = right[np.argsort(-confidence, kind="stable")]
    return Calibration(
        error=np.abs(np.bincount(bins, confidence - right)).sum() / len(truth),
        coverage=[
            Coverage(
                answered=share, accuracy=surest_first[: max(1, round(share * len(truth)))].mean()
            )
            for share in _SHARES_ANSWERED
        ],
    )
