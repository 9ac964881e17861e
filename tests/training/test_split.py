from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutlens_core.errors import InputError
from cutlens_training.dataset.split import Example
from helpers import split_examples


def examples_of(sizes_by_label, shared_groups=False, part=None):
    return [
        Example(
            name=f"{label}/{group}/{shot}",
            label=label,
            group=f"{part}{group}" if shared_groups else f"{part}{label}/{group}",
            part=part,
            slot=0,
        )
        for label, sizes in enumerate(sizes_by_label)
        for group, size in enumerate(sizes)
        for shot in range(size)
    ]


@given(
    st.lists(st.lists(st.integers(1, 20), min_size=3, max_size=25), min_size=2, max_size=4),
    st.booleans(),
    st.integers(0, 99),
)
def test_no_group_spans_parts_and_every_part_has_every_label(sizes, shared_groups, seed):
    examples, labels = examples_of(sizes, shared_groups), list("abcd")[: len(sizes)]
    split = split_examples(examples, labels, seed)
    assert [example.name for example in split] == [example.name for example in examples]
    assert len({(s.group, s.part) for s in split}) == len({s.group for s in split})
    parts = {example.part for example in split}
    assert {"train", "val"} <= parts <= {"train", "val", "test"}
    assert len({(s.label, s.part) for s in split}) == len(labels) * len(parts)
    assert split == split_examples(examples, labels, seed)


@pytest.mark.parametrize(
    ("groups", "expected"),
    [(10, {"train": 16, "val": 4}), (20, {"train": 28, "val": 6, "test": 6})],
)
def test_a_test_part_is_cut_only_from_plenty(groups, expected):
    split = split_examples(examples_of([[1] * groups] * 2), ["a", "b"], 0)
    assert Counter(example.part for example in split) == expected


def test_validation_is_cut_from_a_ready_made_train_part():
    test = examples_of([[2], [2]], part="test")
    split = split_examples(examples_of([[1] * 5] * 2, part="train") + test, ["a", "b"], 0)
    assert Counter(example.part for example in split) == {"train": 8, "val": 2, "test": 4}
    assert split[-4:] == test


def test_too_few_groups_says_what_to_photograph():
    with pytest.raises(InputError, match=r"1 more of b \(it has 2\), 3 more of c"):
        split_examples(examples_of([[5] * 3, [50] * 2]), ["a", "b", "c"], 0)


@pytest.mark.parametrize("seed", range(8))
def test_the_cut_is_as_hard_as_all_the_photos_whatever_the_seed(seed):
    examples = [
        e.model_copy(update={"slot": at}) for at, e in enumerate(examples_of([[5] * 10] * 2))
    ]
    # Half of each label's groups are hard.
    difficulty = {example.slot: [example.slot // 25 % 2] for example in examples}
    cut = [e for e in split_examples(examples, ["a", "b"], seed, difficulty) if e.part == "val"]
    assert (len(cut), sum(difficulty[example.slot][0] for example in cut)) == (20, 10)
