"""From a graph's outputs to a verdict. The app follows the same rule."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cutlens_core.bundle.manifest import PROBABILITIES, Contract, Outputs, Refusal, Threshold

Outcome = Literal["recognised"] | Refusal


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str | None
    label: str | None
    confidence: float
    probabilities: dict[str, float]


def top_label(outputs: Outputs) -> int:
    return int(outputs[PROBABILITIES].argmax())


def decide(contract: Contract, outputs: Outputs) -> Verdict:
    """The first threshold that fails gives the outcome."""
    failed = first_failed(contract.thresholds, outputs)
    names = [label.name for label in contract.labels]
    probabilities = np.nan_to_num(outputs[PROBABILITIES])
    return Verdict(
        outcome=failed.outcome if failed else "recognised",
        reason=failed.reason if failed else None,
        label=None if failed else names[probabilities.argmax()],
        confidence=float(probabilities.max()),
        probabilities=dict(zip(names, probabilities.tolist(), strict=True)),
    )


def first_failed(thresholds: Iterable[Threshold], outputs: Outputs) -> Threshold | None:
    return next((threshold for threshold in thresholds if not passes(threshold, outputs)), None)


def passes(threshold: Threshold, outputs: Outputs) -> bool:
    """Written so that a score that is not a number fails."""
    value = outputs[threshold.score].item()
    return (threshold.minimum is None or value >= threshold.minimum) and (
        threshold.maximum is None or value <= threshold.maximum
    )
