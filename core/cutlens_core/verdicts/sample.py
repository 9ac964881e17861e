"""One verdict for several photos of one sample. docs/bundle.md states the rule for every app."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cutlens_core.verdicts.verdict import Outcome, Verdict

DISAGREE = "photos disagree"


@dataclass(frozen=True)
class SampleVerdict(Verdict):
    disagree: bool
    photos: list[Verdict]


def judge_sample(photos: Sequence[Verdict]) -> SampleVerdict:
    """Recognised if most photos are, and none as anything else."""
    named = {photo.label for photo in photos if photo.label}
    probabilities = mean_probabilities(photos)
    top = max(probabilities, key=probabilities.__getitem__)
    outcome: Outcome
    reason: str | None
    if len(named) > 1:
        outcome, reason = "unsure", DISAGREE
    elif named == {top} and sum(photo.label == top for photo in photos) > len(photos) / 2:
        outcome, reason = "recognised", None
    else:
        outcome, reason = commonest_refusal(photos)
    return SampleVerdict(
        outcome=outcome,
        reason=reason,
        label=top if outcome == "recognised" else None,
        confidence=probabilities[top],
        probabilities=probabilities,
        disagree=len(named) > 1,
        photos=list(photos),
    )


def mean_probabilities(verdicts: Sequence[Verdict]) -> dict[str, float]:
    """Not a product: photos of one sample share their mistakes, so many are hardly surer."""
    usable = [each for each in verdicts if each.outcome in ("recognised", "unsure")] or verdicts
    return {
        label: sum(each.probabilities[label] for each in usable) / len(usable)
        for label in verdicts[0].probabilities
    }


def commonest_refusal(verdicts: Sequence[Verdict]) -> tuple[Outcome, str | None]:
    """The first of equals."""
    refusals = Counter((each.outcome, each.reason) for each in verdicts if not each.label)
    return max(refusals, key=refusals.__getitem__, default=("unsure", None))
