"""What a photo folder holds, what is wrong in it, and which photos are fit to use."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import Field
from scipy.cluster.hierarchy import DisjointSet

from cutlens_core.records import Record
from cutlens_training.dataset.grouping import group_shots
from cutlens_training.dataset.layout import PARTS, Layout
from cutlens_training.dataset.likeness import Pair, find_likeness
from cutlens_training.dataset.split import Example
from cutlens_training.dataset.survey import PhotoSink, Shot, survey


class Leak(Record):
    photo: str
    same_piece_as: str


class Audit(Record):
    labels: list[str]
    group_sources: list[str]
    examples: list[Example] = Field(validation_alias="samples", serialization_alias="samples")
    left_out: list[Example]  # Readable, but a repeated file, under two labels, or leaking.
    unreadable: dict[str, str]
    duplicates: list[list[str]]
    under_two_labels: list[list[str]]
    leaks: list[Leak]
    other_files: list[str]
    labels_with_cut_series: list[str] = Field(
        validation_alias="labels_with_cut_runs", serialization_alias="labels_with_cut_runs"
    )

    @property
    def has_faults(self) -> bool:
        return bool(self.unreadable or self.under_two_labels or self.leaks)


def audit_photos(layout: Layout, sink: PhotoSink | None = None) -> Audit:
    found = survey(layout.entries, sink)
    shots, labels = found.shots, layout.task.label_names
    likeness = find_likeness(shots)
    grouping = group_shots(shots, likeness)

    duplicates: list[list[int]] = []
    conflicts: list[list[int]] = []
    for copies in _connected(likeness.copies):
        agreed = len({shots[index].entry.label for index in copies}) == 1
        (duplicates if agreed else conflicts).append(copies)
    leaks = _leaks(shots, grouping.certain)
    unusable = {*leaks, *(index for copies in conflicts for index in copies)}

    examples, left_out, seen = [], [], set()
    for slot, (shot, leader) in enumerate(zip(shots, grouping.groups, strict=True)):
        entry, leading = shot.entry, shots[leader].entry
        group = leading.stated_group or f"auto:{leading.name}"
        example = Example(
            name=entry.name, label=entry.label, group=group, part=entry.part, slot=slot
        )
        if slot in unusable or shot.digest in seen:
            left_out.append(example)
        else:
            examples.append(example)
            seen.add(shot.digest)

    def names(indices: Iterable[int]) -> list[str]:
        return [shots[index].entry.name for index in indices]

    return Audit(
        labels=labels,
        group_sources=_group_sources(layout),
        examples=examples,
        left_out=left_out,
        unreadable=found.unreadable,
        duplicates=[names(copies) for copies in duplicates],
        under_two_labels=[names(copies) for copies in conflicts],
        leaks=[Leak(photo=one, same_piece_as=other) for one, other in map(names, leaks.items())],
        other_files=layout.other_files,
        labels_with_cut_series=[labels[label] for label in grouping.labels_with_cut_series],
    )


def _connected(pairs: list[Pair]) -> list[list[int]]:
    sets = DisjointSet(index for pair in pairs for index in pair)
    for pair in pairs:
        sets.merge(*pair)
    return sorted(sorted(subset) for subset in sets.subsets())


def _leaks(shots: list[Shot], pieces: list[int]) -> dict[int, int]:
    """Each photo whose piece is also in a later part, with a photo of it there."""
    ranks = [PARTS.index(shot.entry.part or "train") for shot in shots]
    members: dict[int, list[int]] = defaultdict(list)
    for index, piece in enumerate(pieces):
        members[piece].append(index)
    leaks: dict[int, int] = {}
    for indices in members.values():
        latest = max(indices, key=ranks.__getitem__)
        leaks |= {index: latest for index in indices if ranks[index] < ranks[latest]}
    return leaks


def _group_sources(layout: Layout) -> list[str]:
    stated = "groups.csv" if layout.has_groups_file else "sub-folders"
    return sorted({stated if entry.stated_group else "automatic" for entry in layout.entries})
