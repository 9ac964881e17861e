"""The split of a run that follows another: earlier photos stay where they were."""

from collections import defaultdict
from collections.abc import Sequence

from cutlens_core.errors import some_of
from cutlens_training.dataset.audit import Audit
from cutlens_training.dataset.folder_names import PARTS, Part
from cutlens_training.dataset.split import (
    Example,
    UnusablePhotosError,
    deal_new_groups,
    require_each_label_in_train_and_val,
)


def earlier_examples(examples: Sequence[Example], parent: Audit) -> dict[int, Example]:
    """By slot. A photo is known by its checksum, or by its name in run format 1, which has none."""
    known = {each.sha256 or each.name: each for each in parent.examples}
    pairs = ((each.slot, known.get(each.sha256 or "") or known.get(each.name)) for each in examples)
    return {slot: before for slot, before in pairs if before}


def inherit_split(audit: Audit, parent: Audit, seed: int) -> list[Example]:
    """A new photo of an earlier piece joins it. New groups go to the parts dealt before."""
    earlier = earlier_examples(audit.examples, parent)
    if not earlier:
        raise UnusablePhotosError("No photo of the earlier run is here; train without --after")
    members: dict[str, list[Example]] = defaultdict(list)
    for example in audit.examples:
        members[example.group].append(example)
    placed: list[Example] = []
    new: list[Example] = []
    for group, own in members.items():
        if before := [earlier[each.slot] for each in own if each.slot in earlier]:
            _require_no_leak(group, own, before)
            latest = max(before, key=lambda each: _rank(each.part))
            placed += [_like(each, earlier.get(each.slot, latest)) for each in own]
        else:
            new += own
    # Ready-made parts are the user's to fill.
    ready_made = {example.part for example in audit.examples}
    had = {example.part for example in parent.examples}
    dealt = [part for part in PARTS[1:] if part in had and part not in ready_made]
    examples = placed + deal_new_groups(new, placed, audit.labels, dealt, seed)
    require_each_label_in_train_and_val(examples, audit.labels)
    return sorted(examples, key=lambda each: each.slot)


def _like(example: Example, earlier: Example) -> Example:
    """Automatic groups change as photos are added, so the earlier ones stand."""
    group = earlier.group if example.group.startswith("auto:") else example.group
    return example.model_copy(update={"part": earlier.part, "group": group})


def _rank(part: Part | None) -> int:
    return PARTS.index(part or "train")


def _require_no_leak(group: str, own: list[Example], before: list[Example]) -> None:
    ranks = {_rank(each.part) for each in before}
    is_divided = len(ranks) > 1 and not group.startswith("auto:")
    if is_divided or max(_rank(each.part) for each in own) > min(ranks):
        raise UnusablePhotosError(
            f"{some_of([each.name for each in own], 3)}: the earlier run had this group in "
            f"{' and '.join(PARTS[rank] for rank in sorted(ranks))}, so it can't be held out whole "
            "now. Undo the change, or train without --after"
        )
