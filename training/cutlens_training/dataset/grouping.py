"""Putting the photos that show one piece into one group."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from cutlens_training.dataset.likeness import Likeness
from cutlens_training.dataset.sequence import Link, neighbour_links
from cutlens_training.dataset.split import MIN_GROUPS
from cutlens_training.dataset.survey import Shot

_PIECES_OF_A_CUT_SERIES = 5


@dataclass(frozen=True)
class Grouping:
    # Both give, for each shot, the index of one shot that stands for its set.
    certain: list[int]  # Stated groups, copies, near-duplicates and bursts.
    groups: list[int]  # The same, joined further by series of shots.
    labels_with_cut_series: list[int]


def group_shots(shots: list[Shot], likeness: Likeness) -> Grouping:
    sets = DisjointSet(range(len(shots)))
    first_of: dict[str, int] = {}
    unstated = []
    for index, shot in enumerate(shots):
        if shot.entry.stated_group is None:
            unstated.append(index)
        else:
            sets.merge(first_of.setdefault(shot.entry.stated_group, index), index)
    for pair in likeness.copies:
        sets.merge(*pair)
    for pair in likeness.near_duplicates:
        if any(shots[index].entry.stated_group is None for index in pair):
            sets.merge(*pair)
    series: dict[int, list[Link]] = defaultdict(list)
    for link in neighbour_links(shots, unstated):
        first, second = shots[link.first].entry, shots[link.second].entry
        if link.is_burst:
            sets.merge(link.first, link.second)
        elif first.part == second.part:
            series[first.label].append(link)
    certain = [sets[index] for index in range(len(shots))]

    members: dict[int, list[int]] = defaultdict(list)
    for index, shot in enumerate(shots):
        members[shot.entry.label].append(index)
    cut = [label for label in series if _join_series(sets, series[label], members[label])]
    return Grouping(certain, [sets[index] for index in range(len(shots))], cut)


def _join_series(sets: DisjointSet, links: list[Link], members: list[int]) -> bool:
    """Joins one label's series, and says whether any had to be cut.

    Series stay whole if that leaves enough groups. Otherwise many pieces were probably shot
    without a pause, and the series is cut at its widest gaps.
    """
    whole = DisjointSet(sets[index] for index in members)
    for link in links:
        whole.merge(sets[link.first], sets[link.second])
    sizes = Counter(whole[sets[index]] for index in members)
    enough = len(sizes) >= MIN_GROUPS and max(sizes.values()) <= 0.6 * len(members)
    largest = float("inf") if enough else len(members) / _PIECES_OF_A_CUT_SERIES
    for link in sorted(links):
        if sets.subset_size(link.first) + sets.subset_size(link.second) <= largest:
            sets.merge(link.first, link.second)
    return not all(sets.connected(link.first, link.second) for link in links)
