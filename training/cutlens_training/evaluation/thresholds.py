"""Choosing when to give no answer, on photos that the model was not fitted to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cutlens_core.bundle.manifest import Outputs, Threshold
from cutlens_training.evaluation.inference import Predictions
from cutlens_training.evaluation.metrics import label_weights

# The share of all photos that may get a wrong label.
WRONG_RATE = 0.02
# Within that rate, a wrong label is given only for the sake of this many right ones.
COST_OF_A_WRONG_LABEL = 3
# Where labels are as alike as look-alikes would be, refusing those costs this share at most.
_MOST_UNFAMILIAR = 0.2


def retake_thresholds(outputs: Sequence[Outputs]) -> list[Threshold]:
    """Each lies a margin beyond nearly all the photos, as they are and under mild changes.

    The order is that of the advice: blur also lowers contrast, but a steady hand is what it needs.
    """

    def edge(score: str, quantile: float) -> float:
        return float(np.quantile([each[score].item() for each in outputs], quantile))

    def retake(score: str, reason: str, **bound: float) -> Threshold:
        return Threshold(score=score, outcome="retake", reason=reason, **bound)

    return [
        retake("brightness", "too dark", minimum=0.65 * edge("brightness", 0.01)),
        retake("glare", "washed out", maximum=edge("glare", 0.99) + 0.1),
        retake("sharpness", "blurred", minimum=0.75 * edge("sharpness", 0.01)),
        retake("contrast", "washed out", minimum=0.6 * edge("contrast", 0.01)),
    ]


def distance_threshold(distances: Sequence[float], photos: int) -> Threshold:
    # Strangers begin just past the photos' tail, so one odd group must not stretch it.
    typical, unusual, rare = np.quantile(distances, (0.5, 0.9, 0.95))
    farthest = (1 + 3 / photos) * min(max(1.4 * typical, unusual), 1.05 * rare)
    return Threshold(score="distance", maximum=farthest, outcome="unfamiliar")


def likeness_threshold(held_out: Predictions, unfamiliar: float | None = None) -> Threshold:
    """With its own label left out, each photo stands for a look-alike of the others.

    `unfamiliar` is the share of these photos that the teacher refuses.
    """
    assert held_out.likeness is not None
    own = likeness_to_answer(held_out)
    is_own_label = np.eye(held_out.logits.shape[1], dtype=bool)[held_out.truth]
    lookalikes = np.quantile(np.where(is_own_label, -np.inf, held_out.likeness).max(1), 0.95)
    # Halfway, where there is a gap: a real look-alike may be nearer than any other label.
    wanted = max(lookalikes, (lookalikes + np.quantile(own, 0.02)) / 2)
    minimum = min(wanted, np.quantile(own, _MOST_UNFAMILIAR))
    if unfamiliar:
        # A network has learnt to keep the labels apart, so they pass for no look-alikes of it.
        minimum = np.quantile(own, unfamiliar)
    return Threshold(score="likeness", minimum=float(minimum), outcome="unfamiliar")


def likeness_to_answer(predictions: Predictions) -> NDArray[np.float32]:
    assert predictions.likeness is not None
    return np.take_along_axis(predictions.likeness, predictions.logits.argmax(1)[:, None], 1)[:, 0]


def confidence_threshold(held_out: Predictions, eligible: NDArray[np.bool_]) -> Threshold:
    """`eligible` photos have passed the other thresholds."""
    confidence = held_out.probabilities.max(1)
    order = np.flatnonzero(eligible)[np.argsort(-confidence[eligible], kind="stable")]
    weights, right = label_weights(held_out.truth)[order], held_out.right[order]
    # At n, the figures for answering the n surest.
    answered, wrong, predicted = (
        np.append(0, (weights * each).cumsum()) for each in (1, ~right, 1 - confidence[order])
    )
    rate = max(WRONG_RATE, 1 / len(confidence))
    # With few mistakes allowed, or few groups, their count is luck, and is trusted less.
    luck = max(1 / (rate * len(confidence)), 2 / len({each.group for each in held_out.examples}))
    risk = wrong + min(1, luck) * (predicted - wrong)
    allowed = np.maximum(wrong, risk) <= rate + 1e-9
    steps = np.array([2, *confidence[order], 1 / held_out.logits.shape[1]])
    # No threshold divides photos of equal confidence.
    allowed &= steps[:-1] > steps[1:]
    count = np.where(allowed, answered - (1 + COST_OF_A_WRONG_LABEL) * wrong, -1).argmax()
    minimum = (steps[count] + steps[count + 1]) / 2
    return Threshold(score="confidence", minimum=minimum, outcome="unsure")
