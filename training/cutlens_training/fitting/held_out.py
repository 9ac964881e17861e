"""Completing a model, and answering photos that it was not fitted to."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self

import numpy as np
import torch

from cutlens_core.photos.preprocessing import Fit
from cutlens_core.progress import note, track
from cutlens_training.dataset.audit import Audit
from cutlens_training.dataset.split import Example, balanced_subsample, in_part
from cutlens_training.dataset.store import Store
from cutlens_training.evaluation.inference import Predictions, predict_examples
from cutlens_training.evaluation.stress import STRESSES, Change
from cutlens_training.fitting.augmentation import augment
from cutlens_training.fitting.cross_validation import Seen, out_of_fold, predict_seen, solve_head
from cutlens_training.fitting.teacher import Teacher
from cutlens_training.models.base import Classifier
from cutlens_training.models.likeness import Likeness

_FAMILIAR_VIEWS = (400, 700)
_RELIT_PHOTOS = 400
_STRESSED_PHOTOS = 36


@dataclass(frozen=True)
class HeldOut:
    validation: Predictions  # Of `val`, or of every group out of fold.
    test: Predictions | None
    stressed: dict[str, Predictions]  # A few of the validation photos, under each change.

    def cooled(self, temperature: float) -> Self:
        def scale(each: Predictions) -> Predictions:
            return dataclasses.replace(each, logits=each.logits / temperature)

        stressed = {name: scale(each) for name, each in self.stressed.items()}
        return type(self)(scale(self.validation), self.test and scale(self.test), stressed)


def others_to_learn(audit: Audit) -> list[Example]:
    return [example for example in audit.others if example.part != "test"]


def validate_network(
    model: Classifier, before_refit: Classifier | None, store: Store, audit: Audit, fit: Fit
) -> HeldOut:
    note("Calibrating, and testing under other light")
    held_out, others = before_refit or model, others_to_learn(audit)
    _learn_what_is_familiar(held_out, store, in_part(audit.examples, "train"), others, fit)
    if before_refit:
        _learn_what_is_familiar(model, store, in_part(audit.examples, "train", "val"), others, fit)
    validation, test = in_part(audit.examples, "val"), in_part(audit.examples, "test")
    few = balanced_subsample(validation, _STRESSED_PHOTOS)

    def under(change: Change) -> Predictions:
        return predict_examples(held_out, store, few, lambda _, pixels: change(pixels))

    return HeldOut(
        predict_examples(held_out, store, validation),
        predict_examples(model, store, test) if test else None,
        {name: under(STRESSES[name]) for name in track(STRESSES, "Other light")},
    )


def _learn_what_is_familiar(
    model: Classifier, store: Store, training: list[Example], others: list[Example], fit: Fit
) -> None:
    """From the photos as other cameras would see them, or only this camera would be familiar."""
    least, most = _FAMILIAR_VIEWS
    label_count = model.head.out_features
    training, others = (
        balanced_subsample(training, max(most, 3 * label_count)),
        balanced_subsample(others, least),
    )
    views = [*others, *islice(cycle(training), max(least, len(training)))]
    seen = predict_examples(model, store, views, lambda at, pixels: augment(pixels, fit, at))
    model.familiarity.estimate(seen.middle[len(others) :])
    # Each photo once, so that no prototype is made of one photo's views.
    embeddings = model.embedding(*map(torch.from_numpy, (seen.middle, seen.features))).numpy()
    once = len(others) + len(training)
    likeness = Likeness.of(embeddings[:once], seen.truth[:once], label_count)
    model.likeness = likeness.to(model.mean.device)


def cross_validate_market(teacher: Teacher, store: Store, audit: Audit, seed: int) -> HeldOut:
    """Leaves the teacher with its head for all the training photos."""

    def see(examples: Sequence[Example], change: Change = np.asarray) -> Seen:
        photos = map(change, store.each(example.slot for example in examples))
        return Seen(examples, teacher.pooled(photos, len(examples)))

    note("Looking at the photos")
    model, test = teacher.model, in_part(audit.examples, "test")
    labelled, others = in_part(audit.examples, "train", "val"), others_to_learn(audit)
    everything = see([*labelled, *others])
    is_labelled = np.arange(len(everything.examples)) < len(labelled)
    training = everything.where(~is_labelled | [e.part == "train" for e in everything.examples])
    relit = see(
        balanced_subsample(in_part(labelled, "train"), _RELIT_PHOTOS), lambda p: augment(p, None)
    )
    few = balanced_subsample(labelled, _STRESSED_PHOTOS)
    asked = [everything.where(is_labelled), *(see(few, change) for change in STRESSES.values())]
    note("Calibrating on every group")
    validation, *stressed = out_of_fold(model, training, relit, asked, seed)
    solve_head(model, training, relit)
    tested = predict_seen(model, see(test)) if test else None
    return HeldOut(validation, tested, dict(zip(STRESSES, stressed, strict=True)))
