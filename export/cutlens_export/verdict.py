"""From a graph's outputs to a verdict. The app follows the same rule."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cutlens_export.manifest import PROBABILITIES, Contract, Refusal, Threshold

# Each of a graph's outputs for one photo, flattened.
Outputs = dict[str, NDArray[np.float32]]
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
    failed = next((t for t in contract.thresholds if not passes(t, outputs)), None)
    names = [label.name for label in contract.labels]
    return Verdict(
        outcome=failed.outcome if failed else "recognised",
        reason=failed.reason if failed else None,
        label=None if failed else names[top_label(outputs)],
        confidence=float(outputs[PROBABILITIES].max()),
        probabilities=dict(zip(names, outputs[PROBABILITIES].tolist(), strict=True)),
    )


def passes(threshold: Threshold, outputs: Outputs) -> bool:
    """Written so that a score that is not a number fails."""
    value = outputs[threshold.score].item()
    return (threshold.minimum is None or value >= threshold.minimum) and (
        threshold.maximum is None or value <= threshold.maximum
    )
