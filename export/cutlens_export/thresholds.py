"""Choosing, on the validation photos, when to give no answer."""

from collections.abc import Sequence

import numpy as np

from cutlens_core.bundle.manifest import Outputs, Threshold
from cutlens_core.verdicts.verdict import top_label

WANTED_ACCURACY = 0.98
# A few validation groups can be all easy or all hard; calibrated confidence bounds the damage.
CONFIDENCE_RANGE = (0.75, 0.85)


def choose_thresholds(
    plain: Sequence[Outputs], stressed: Sequence[Outputs], truth: Sequence[int]
) -> tuple[Threshold, ...]:
    """`stressed` are the same photos under changes that must still get an answer.

    Each limit lies a margin beyond nearly all of them. The order is the order of the advice:
    a dark photo is also unfamiliar, but more light is what it needs.
    """

    def edge(score: str, quantile: float) -> float:
        return float(
            np.quantile([outputs[score].item() for outputs in (*plain, *stressed)], quantile)
        )

    # Strangers begin just past the validation photos' tail, so one odd group must not stretch it.
    typical, unusual, rare = (edge("distance", quantile) for quantile in (0.5, 0.9, 0.95))
    allowance_for_few_photos = 1 + 3 / len(plain)
    farthest = allowance_for_few_photos * min(max(1.4 * typical, unusual), 1.05 * rare)
    return (
        Threshold(
            score="brightness",
            minimum=0.65 * edge("brightness", 0.01),
            outcome="retake",
            reason="too dark",
        ),
        Threshold(
            score="glare", maximum=edge("glare", 0.99) + 0.1, outcome="retake", reason="washed out"
        ),
        Threshold(
            score="contrast",
            minimum=0.6 * edge("contrast", 0.01),
            outcome="retake",
            reason="washed out",
        ),
        Threshold(
            score="sharpness",
            minimum=0.75 * edge("sharpness", 0.01),
            outcome="retake",
            reason="blurred",
        ),
        Threshold(score="distance", maximum=farthest, outcome="unfamiliar"),
        Threshold(
            score="confidence", minimum=_lowest_safe_confidence(plain, truth), outcome="unsure"
        ),
    )


def _lowest_safe_confidence(outputs: Sequence[Outputs], truth: Sequence[int]) -> float:
    confidence = np.array([output["confidence"].item() for output in outputs])
    right = np.equal([top_label(output) for output in outputs], truth)
    for minimum in np.linspace(*CONFIDENCE_RANGE, 11).round(2):
        answered = right[confidence >= minimum]
        if answered.size and answered.mean() >= WANTED_ACCURACY:
            break
    return float(minimum)
