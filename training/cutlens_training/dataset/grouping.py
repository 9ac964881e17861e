"""Putting the photos that show one piece into one group."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from cutlens_training.dataset.clustering import Describe, cluster, cluster_count, features_of
from cutlens_training.dataset.duplicates import Duplicates
from cutlens_training.dataset.namesakes import same_pieces
from cutlens_training.dataset.sequence import Link, names_tell, neighbour_links, source_name
from cutlens_training.dataset.split import MIN_GROUPS
from cutlens_training.dataset.survey import Shot

_PIECES_OF_A_CUT_SERIES = 5


@dataclass(frozen=True)
class Grouping:
    # Both give, for each shot, the index of one shot that stands for its set.
    certain: list[int]  # Stated groups, copies, near-duplicates and bursts.
    groups: list[int]  # The same, joined further by series of shots, or by their look.
    labels_with_cut_series: list[int]
    labels_clustered: list[int]


def group_shots(shots: list[Shot], duplicates: Duplicates, describe: Describe | None) -> Grouping:
    sets = DisjointSet(range(len(shots)))
    first_of: dict[object, int] = {}
    unstated = []
    for index, shot in enumerate(shots):
        if shot.entry.stated_group is None:
            unstated.append(index)
            if source := source_name(shot):
                sets.merge(first_of.setdefault((shot.entry.label, source), index), index)
        else:
            sets.merge(
                first_of.setdefault((shot.entry.named_in, shot.entry.stated_group), index), index
            )
    for pair in duplicates.copies + same_pieces(shots, duplicates.near_duplicates, describe):
        sets.merge(*pair)
    for pair in duplicates.near_duplicates:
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
    by_name: dict[int, list[int]] = defaultdict(list)
    for index in unstated:
        if not shots[index].taken_at:
            by_name[shots[index].entry.label].append(index)
    clustered = []
    for label, indices in by_name.items():
        named = [link for link in series[label] if not shots[link.first].taken_at]
        if not names_tell(shots, indices, named) and _join_alike(sets, shots, indices, describe):
            series[label] = [link for link in series[label] if shots[link.first].taken_at]
            clustered.append(label)
    cut = [label for label in series if _join_series(sets, series[label], members[label])]
    return Grouping(certain, [sets[index] for index in range(len(shots))], cut, clustered)


def _join_alike(
    sets: DisjointSet, shots: list[Shot], indices: list[int], describe: Describe | None
) -> bool:
    """Clusters one label's sets within each ready-made part, and says whether any were joined."""
    before = sets.n_subsets
    for part in dict.fromkeys(shots[index].entry.part for index in indices):
        own = [index for index in indices if shots[index].entry.part == part]
        leaders, set_of = np.unique([sets[index] for index in own], return_inverse=True)
        if len(leaders) <= (count := cluster_count(len(own))):
            continue
        features = features_of([shots[index] for index in own], describe)
        means = np.zeros((len(leaders), features.shape[1]), np.float32)
        np.add.at(means, set_of, features / np.bincount(set_of)[set_of, None])
        first_of: dict[int, int] = {}
        for leader, found in zip(leaders.tolist(), cluster(means, count), strict=True):
            sets.merge(first_of.setdefault(found, leader), leader)
    return bool(sets.n_subsets < before)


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
