"""Whether an exported file still answers like the float model."""

from collections.abc import Sequence

import numpy as np

from cutlens_core.bundle.manifest import Agreement, Outputs
from cutlens_core.verdicts.verdict import top_label

MAX_SHARE_CHANGED = 0.01
MAX_ACCURACY_LOST = 0.005


def compare(
    reference: Sequence[Outputs], exported: Sequence[Outputs], truth: Sequence[int]
) -> Agreement:
    before, after = ([top_label(outputs) for outputs in side] for side in (reference, exported))
    return Agreement(
        photos=len(truth),
        answers_changed=int(np.not_equal(before, after).sum()),
        float_accuracy=np.equal(before, truth).mean(),
        accuracy=np.equal(after, truth).mean(),
    )


def objection(agreement: Agreement) -> str | None:
    """Why the file must not be used, if it must not."""
    lost = round(agreement.float_accuracy - agreement.accuracy, 9)
    if agreement.answers_changed / agreement.photos > MAX_SHARE_CHANGED:
        return (
            f"changes {agreement.answers_changed} of {agreement.photos} validation answers "
            f"(the limit is {MAX_SHARE_CHANGED:.0%})"
        )
    if lost > MAX_ACCURACY_LOST:
        return (
            f"costs {100 * lost:.1f} points of validation accuracy "
            f"(the limit is {100 * MAX_ACCURACY_LOST:.1f})"
        )
    return None
