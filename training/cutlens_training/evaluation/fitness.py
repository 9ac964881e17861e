"""Whether a model is fit for use, and what would make it better."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from cutlens_core.base_model import Record
from cutlens_core.bundle.manifest import Measured, Outputs, Threshold
from cutlens_training.dataset.split import Example
from cutlens_training.evaluation.metrics import label_weights
from cutlens_training.evaluation.thresholds import WRONG_RATE
from cutlens_training.evaluation.verdicts import evaluate_outputs, labels_given

LEAST_ANSWERED = 0.1
ENOUGH_PIECES = 10
_CONFUSED_FROM = 0.1

Source = Literal["camera", "day"]
_SOURCE_OF: dict[Source, Callable[[Example], object]] = {
    "camera": lambda example: example.camera,
    "day": lambda example: example.day,
}


class Share(Record):
    """The held-out photos of one camera, or one day."""

    name: str
    photos: int
    accuracy: float
    answered: float
    wrong: float


class Fitness(Record):
    measured: Measured
    # What is promised: the thresholds' rate, or more if the photos are too few to show that
    # (the rule of three).
    stated_wrong: float
    fault: Literal["guesses", "hardly answers"] | None
    confused: list[tuple[str, str, float]]  # A label, what it is taken for, and how often.
    never_found: list[str]
    few_pieces: list[str]
    market_accuracy: float | None  # On the same photos.
    market_is_better: bool
    by_source: dict[Source, list[Share]]
    from_one_source: dict[Source, list[str]]


def assess(
    thresholds: Sequence[Threshold],
    labels: list[str],
    outputs: Sequence[Outputs],
    held_out: Sequence[Example],
    examples: Sequence[Example],
    market_right: NDArray[np.bool_] | None = None,
) -> Fitness:
    """`outputs` and `market_right` are for `held_out`; `examples` are all the run's."""
    found = evaluate_outputs(thresholds, labels, outputs, held_out)
    truth, given = np.array([e.label for e in held_out]), labels_given(thresholds, outputs)
    top = np.array([each["probabilities"].argmax() for each in outputs])
    right = top == truth
    mistaken = np.array(found.confusion) * (1 - np.eye(len(labels)))
    shares = mistaken / np.bincount(truth, minlength=len(labels)).clip(min=1)[:, None]
    confused = [
        (labels[a], labels[b], shares[a, b]) for a, b in np.argwhere(shares >= _CONFUSED_FROM)
    ]
    guesses = _is_guessing(top, truth, len(labels))
    return Fitness(
        measured=Measured(**dict(found)),
        stated_wrong=max(WRONG_RATE, (found.wrong * found.photos + 3) / (found.photos + 3)),
        fault="guesses"
        if guesses
        else "hardly answers"
        if found.answered < LEAST_ANSWERED
        else None,
        confused=sorted(confused, key=lambda pair: -pair[2]),
        never_found=[name for at, name in enumerate(labels) if at not in given[given == truth]],
        few_pieces=[
            labels[label]
            for label, groups in _by_label(examples, lambda example: example.group).items()
            if len(groups) < ENOUGH_PIECES
        ],
        market_accuracy=None if market_right is None else market_right.mean(),
        market_is_better=market_right is not None and _is_clearly_better(market_right, right),
        by_source={
            source: _shares([of(example) for example in held_out], right, given, truth)
            for source, of in _SOURCE_OF.items()
            if len(set(map(of, examples)) - {None}) > 1
        },
        from_one_source={
            source: [
                labels[label]
                for label, own in _by_label(examples, of).items()
                if len(own) == 1 and None not in own
            ]
            for source, of in _SOURCE_OF.items()
            if len(set(map(of, examples)) - {None}) > 1
        },
    )


def _is_guessing(top: NDArray[np.int64], truth: NDArray[np.int64], label_count: int) -> bool:
    """Each label counts the same, or always naming the commonest would pass."""
    weights, chance = label_weights(truth), 1 / label_count
    # A guesser who names each label as often as this model does seldom hits a rare one.
    hits = np.bincount(top, minlength=label_count)[truth] / len(top)
    luck = 1.645 * math.sqrt(weights**2 @ (hits * (1 - hits)))
    return bool(weights @ (top == truth) < chance + max(luck, 0.1 * (1 - chance)))


def _is_clearly_better(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> bool:
    """By three points, and by a sign test on the photos where they differ."""
    wins, losses = (one & ~other).sum(), (other & ~one).sum()
    return bool(wins - losses >= 0.03 * len(one) and binom.cdf(losses, wins + losses, 0.5) < 0.1)


def _by_label(
    examples: Sequence[Example], of: Callable[[Example], object]
) -> dict[int, set[object]]:
    found: dict[int, set[object]] = defaultdict(set)
    for example in sorted(examples, key=lambda each: each.label):
        found[example.label].add(of(example))
    return found


def _shares(
    sources: list[object],
    right: NDArray[np.bool_],
    given: NDArray[np.int64],
    truth: NDArray[np.int64],
) -> list[Share]:
    names, source_of = np.unique([str(source or "?") for source in sources], return_inverse=True)
    photos = np.bincount(source_of)
    accuracy, answered, wrong = (
        np.bincount(source_of, each) / photos
        for each in (right, given >= 0, (given >= 0) & (given != truth))
    )
    return [
        Share(name=name, photos=count, accuracy=a, answered=b, wrong=c)
        for name, count, a, b, c in zip(names, photos, accuracy, answered, wrong, strict=True)
    ]
