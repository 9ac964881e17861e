"""Whether an exported file still gives the float model's verdicts."""

from collections.abc import Sequence

import numpy as np

from cutlens_core.bundle.manifest import PROBABILITIES, Agreement, Outputs, Threshold
from cutlens_training.evaluation.verdicts import labels_given, outcomes_of

# Any rounding moves the photos that crowd at a threshold, but both ways: the net change is what
# shows a bias. One photo may always change.
MAX_VERDICTS_CHANGED = 0.15
MAX_LABELS_ADDED_OR_LOST = 0.05
MAX_WRONG_LABELS_ADDED = 0.005
MAX_CONFIDENCE_SHIFT = 0.02


def compare(
    thresholds: Sequence[Threshold],
    reference: Sequence[Outputs],
    exported: Sequence[Outputs],
    truth: Sequence[int],
) -> Agreement:
    sides = (reference, exported)
    before, after = (np.stack([each[PROBABILITIES] for each in side]) for side in sides)
    given = np.array([labels_given(thresholds, side) for side in sides])
    outcomes = np.array([outcomes_of(thresholds, side) for side in sides])
    wrong = ((given >= 0) & (given != truth)).sum(1)
    return Agreement(
        photos=len(truth),
        answers_changed=(before.argmax(1) != after.argmax(1)).sum(),
        verdicts_changed=((given[0] != given[1]) | (outcomes[0] != outcomes[1])).sum(),
        labels_added=np.diff((given >= 0).sum(1))[0],
        wrong_labels_added=wrong[1] - wrong[0],
        confidence_shift=np.nan_to_num(np.abs(before - after), nan=1).max(1).mean(),
        float_accuracy=(before.argmax(1) == truth).mean(),
        accuracy=(after.argmax(1) == truth).mean(),
    )


def objection(agreement: Agreement) -> str | None:
    """Why the file must not be used, if it must not."""
    photos, changed = agreement.photos, agreement.verdicts_changed or 0
    if changed > max(1, MAX_VERDICTS_CHANGED * photos):
        return f"changes {changed} of {photos} verdicts (the limit is {MAX_VERDICTS_CHANGED:.0%})"
    if (net := abs(agreement.labels_added or 0)) > max(1, MAX_LABELS_ADDED_OR_LOST * photos):
        limit = MAX_LABELS_ADDED_OR_LOST
        return f"changes the number answered by {net} of {photos} (the limit is {limit:.0%})"
    if (added := agreement.wrong_labels_added or 0) > MAX_WRONG_LABELS_ADDED * photos:
        return f"adds {added} wrong labels in {photos} (the limit is {MAX_WRONG_LABELS_ADDED:.1%})"
    if (shift := agreement.confidence_shift or 0) > MAX_CONFIDENCE_SHIFT:
        return f"moves confidence by {shift:.3f} on average (the limit is {MAX_CONFIDENCE_SHIFT})"
    return None
