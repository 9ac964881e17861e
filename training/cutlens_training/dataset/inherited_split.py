"""The split of a run that follows another, in which no photo that was trained on is held out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cutlens_core.errors import some_of
from cutlens_core.tasks import name_key
from cutlens_training.dataset.audit import Audit
from cutlens_training.dataset.duplicates import Pair, find_duplicates
from cutlens_training.dataset.folder_names import PARTS
from cutlens_training.dataset.grouping import AUTOMATIC, states_its_piece
from cutlens_training.dataset.split import (
    Example,
    UnusablePhotosError,
    deal_new_groups,
    require_each_label_in_train_and_val,
)
from cutlens_training.dataset.store import Store
from cutlens_training.dataset.survey import Fingerprint, Shot


@dataclass(frozen=True)
class Matches:
    """Today's photos, by slot, each with the photo of an earlier run that it matches."""

    same: dict[int, Example]  # The same picture, even if re-saved, resized, flipped or turned.
    similar: dict[int, Example]  # A near-duplicate, or another picture under the same file name.
    absent: list[Example]  # The earlier photos that none of today's is.


def label_indices(earlier: Sequence[str], labels: Sequence[str]) -> list[int]:
    """Map each earlier label's index to today's. One that is gone gets that of `_other`."""
    index_of = {name_key(name): index for index, name in enumerate(labels)}
    return [*(index_of.get(name_key(name), len(labels)) for name in earlier), len(labels)]


def match_earlier(
    shots: Sequence[Shot], labels: Sequence[str], earlier: Audit, thumbnails: Store | None
) -> Matches:
    """Find `shots` among an earlier run's photos. Runs before format 4 have no `thumbnails`."""
    known = [*earlier.examples, *earlier.others, *earlier.absent]
    same: dict[int, Example] = {}
    similar: dict[int, Example] = {}
    if thumbnails:
        now = label_indices(earlier.labels, labels)
        pixels = thumbnails.each(example.slot for example in known)
        before = [
            Fingerprint(now[example.label], example.sha256 or "", thumbnail)
            for example, thumbnail in zip(known, pixels, strict=True)
        ]
        found = find_duplicates([*before, *shots])
        # A file that is unchanged is compared only once, as the earlier photo.
        same, similar = (_across(each, known) for each in (found.copies, found.near_duplicates))
    # Run format 1 has no checksums either.
    by_checksum = {example.sha256 or example.name: example for example in known}
    for slot, shot in enumerate(shots):
        if example := by_checksum.get(shot.digest) or by_checksum.get(shot.entry.name):
            same[slot] = example
    present = {example.slot for example in same.values()}
    absent = [example for example in known if example.slot not in present]
    by_name = {example.name: example for example in absent}
    renewed = {at: by_name[s.entry.name] for at, s in enumerate(shots) if s.entry.name in by_name}
    return Matches(same, similar | renewed, absent)


def inherit_split(audit: Audit, parent: Audit, matches: Matches, seed: int) -> list[Example]:
    """Keep each earlier photo, and any new photo of its piece, in its part. Deal the new groups."""
    if not matches.same:
        raise UnusablePhotosError("No photo of the earlier run is here; train without --after")
    members: dict[str, list[Example]] = defaultdict(list)
    for example in audit.examples:
        members[example.group].append(example)
    absent_groups = {e.group: e for e in matches.absent if not e.group.startswith(AUTOMATIC)}
    related = matches.similar | matches.same
    placed: list[Example] = []
    new: list[Example] = []
    for group, own in members.items():
        certain = [matches.same[each.slot] for each in own if each.slot in matches.same]
        likely = [related[each.slot] for each in own if each.slot in related]
        if not (before := certain or likely or [*filter(None, [absent_groups.get(group)])]):
            new += own
            continue
        is_divided = states_its_piece(group) and len({*map(_rank, certain)}) > 1
        if is_divided or max(map(_rank, own)) > min(map(_rank, before)):
            raise _leak_error(own, before)
        # Where a guessed group spans parts, its new photos train: only that can't flatter a score.
        earliest = min(before, key=_rank)
        for each in own:
            like = earliest if states_its_piece(group) else related.get(each.slot, earliest)
            # Automatic groups change as photos are added, so the earlier ones stand.
            name = group if states_its_piece(group) else like.group
            placed.append(each.model_copy(update={"part": like.part or "train", "group": name}))
    # Ready-made parts are the user's to fill.
    ready_made = {example.part for example in audit.examples}
    had = {example.part for example in parent.examples}
    dealt = [part for part in PARTS[1:] if part in had and part not in ready_made]
    examples = placed + deal_new_groups(new, placed, audit.labels, dealt, seed)
    require_each_label_in_train_and_val(examples, audit.labels)
    return sorted(examples, key=lambda each: each.slot)


def _across(pairs: Iterable[Pair], known: list[Example]) -> dict[int, Example]:
    """Keep the pairs of an earlier photo and one of today's. Of several, a training photo wins."""
    count = len(known)
    found = [(other - count, known[one]) for one, other in pairs if one < count <= other]
    return dict(sorted(found, key=lambda pair: -_rank(pair[1])))


def _rank(example: Example) -> int:
    return PARTS.index(example.part or "train")


def _leak_error(own: list[Example], before: list[Example]) -> UnusablePhotosError:
    parts = " and ".join(PARTS[rank] for rank in sorted({*map(_rank, before)}))
    return UnusablePhotosError(
        f"{some_of([each.name for each in own], 3)}: the earlier run had this group in {parts}, "
        "so it can't be held out whole now. Undo the change, or train without --after"
    )
