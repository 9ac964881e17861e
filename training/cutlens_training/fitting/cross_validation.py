"""The teacher's answer for each photo, from a head that never saw the photo's group."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from cutlens_core.base_model import Record
from cutlens_core.progress import track
from cutlens_training.dataset.split import Example
from cutlens_training.evaluation import thresholds
from cutlens_training.evaluation.calibration import choose_temperature
from cutlens_training.evaluation.inference import Predictions
from cutlens_training.models.market import MIDDLE, Market

# With many folds each head is nearly the final one. A few groups each get their own, since the
# seed would matter most there.
_FOLDS, _FOLDS_FOR_MANY, _MANY_PHOTOS, _FEW_GROUPS = 20, 5, 3000, 30


@dataclass(frozen=True)
class Seen:
    """The teacher's pooled features, a row for each example."""

    examples: Sequence[Example]
    pooled: NDArray[np.float32]

    def where(self, chosen: Sequence[bool] | NDArray[np.bool_]) -> Self:
        rows = np.flatnonzero(chosen).tolist()
        return type(self)([self.examples[row] for row in rows], self.pooled[rows])


def solve_head(model: Market, training: Seen, relit: Seen) -> None:
    """`relit` holds some photos under other light. Those that are not in `training` are unused."""
    rows = {example.slot: row for row, example in enumerate(training.examples)}
    relit = relit.where([example.slot in rows for example in relit.examples])
    plain = training.pooled[[rows[example.slot] for example in relit.examples]]
    labels = np.array([example.label for example in training.examples])
    model.solve(training.pooled, labels, np.stack([plain, relit.pooled], 1))


def predict_seen(model: Market, seen: Seen) -> Predictions:
    assert model.likeness
    pooled = torch.from_numpy(seen.pooled)
    middle = pooled[:, MIDDLE]
    scores = model.familiarity(middle), model.likeness(model.embedding(middle, pooled))
    parts = (middle, pooled, model.logits(pooled), *scores)
    return Predictions(seen.examples, *(part.numpy() for part in parts))


def out_of_fold(
    model: Market, training: Seen, relit: Seen, asked: Sequence[Seen], seed: int
) -> list[Predictions]:
    """Answers each of `asked`, whose first holds every group. Leaves `model` with some head."""
    fold_of = _deal(asked[0].examples, seed)
    found: list[list[Predictions]] = [[] for _ in asked]
    for fold in track(sorted(set(fold_of.values())), "Cross-validating"):
        kept = [fold_of.get(example.group) != fold for example in training.examples]
        solve_head(model, training.where(kept), relit)
        for seen, folds in zip(asked, found, strict=True):
            held = [fold_of[example.group] == fold for example in seen.examples]
            folds.append(predict_seen(model, seen.where(held)))
    return [_in_order(seen.examples, folds) for seen, folds in zip(asked, found, strict=True)]


def _in_order(examples: Sequence[Example], folds: list[Predictions]) -> Predictions:
    rows = {e.slot: row for row, e in enumerate(e for fold in folds for e in fold.examples)}
    order = [rows[example.slot] for example in examples]
    names = [field.name for field in dataclasses.fields(Predictions)][1:]
    columns = (np.concatenate([getattr(fold, name) for fold in folds]) for name in names)
    return Predictions(examples, *(column[order] for column in columns))


def _deal(examples: Sequence[Example], seed: int) -> dict[str, int]:
    """A label's groups go to different folds."""
    label_of = {example.group: example.label for example in examples}
    groups = list(label_of)
    shuffled = [groups[at] for at in np.random.default_rng(seed).permutation(len(groups))]
    count = len(groups) if len(groups) <= _FEW_GROUPS else _FOLDS
    if len(examples) > _MANY_PHOTOS:
        count = _FOLDS_FOR_MANY
    return {
        group: at % count for at, group in enumerate(sorted(shuffled, key=label_of.__getitem__))
    }


class TeacherVerdicts(Record):
    """By slot: whether the top label is right, and whether it passes likeness, and confidence."""

    by_slot: dict[int, tuple[bool, bool, bool]]

    @classmethod
    def of(cls, held_out: Predictions) -> Self:
        temperature = choose_temperature(held_out.logits, held_out.truth)
        held_out = dataclasses.replace(held_out, logits=held_out.logits / temperature)
        least = thresholds.likeness_threshold(held_out).minimum or 0
        familiar = thresholds.likeness_to_answer(held_out) >= least
        least = thresholds.confidence_threshold(held_out, familiar).minimum or 0
        answered = familiar & (held_out.probabilities.max(1) >= least)
        rows = np.stack([held_out.right, familiar, answered], 1).tolist()
        return cls(by_slot={e.slot: row for e, row in zip(held_out.examples, rows, strict=True)})

    def right(self, examples: Sequence[Example]) -> NDArray[np.bool_]:
        return np.array([self.by_slot[example.slot][0] for example in examples])

    def unfamiliar(self, examples: Sequence[Example]) -> float:
        return float(np.mean([not self.by_slot[example.slot][1] for example in examples]))
