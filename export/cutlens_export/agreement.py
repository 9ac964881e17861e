"""Whether an exported file still answers like the float model."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from cutlens_export.manifest import Agreement
from cutlens_export.verdict import Outputs, top_label
from cutlens_training.errors import CheckFailedError
from cutlens_training.progress import note

MAX_SHARE_CHANGED = 0.01
MAX_ACCURACY_LOST = 0.005

Candidate = TypeVar("Candidate")
Checked = TypeVar("Checked")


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


def first_to_pass(
    candidates: Iterable[tuple[str, Candidate]],
    attempt: Callable[[str, Candidate], tuple[Checked, str | None]],
    asked: str,
) -> Checked:
    """Tries each precision's candidate in turn. `attempt` also gives its objection, if any."""
    for precision, candidate in candidates:
        try:
            checked, reason = attempt(precision, candidate)
            if not reason:
                return checked
        except RuntimeError as error:
            reason = f"does not run ({error})"
        note(f"Not keeping {precision}: it {reason}")
    remedy = "; --precision auto moves to a safer one" if asked == "int8" else ""
    raise CheckFailedError(f"Export refused: {precision} {reason}{remedy}")
