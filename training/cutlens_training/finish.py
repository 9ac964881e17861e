"""Turning a fitted model into a finished run: calibration, scores, kept photos and the report."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, cycle, islice, zip_longest

import numpy as np
import torch

from cutlens_training.augment import seen_otherwise
from cutlens_training.calibration import fit_temperature, measure_calibration
from cutlens_training.checkpoint import save_weights
from cutlens_training.dataset.layout import Part
from cutlens_training.dataset.split import Sample
from cutlens_training.inference import Answers, answer_samples
from cutlens_training.metrics import Epoch, feature_spread, score
from cutlens_training.models.base import Classifier
from cutlens_training.photos.framing import Fit
from cutlens_training.progress import note, track
from cutlens_training.report.page import write_report
from cutlens_training.runs import Results, Run, write_record
from cutlens_training.store import Store
from cutlens_training.stress import STRESSES, Change

_KEPT_TRAINING_PHOTOS = 256
_FAMILIAR_VIEWS = (400, 1000)


def finish_run(
    run: Run, model: Classifier, store: Store, history: list[Epoch], kept_epoch: int
) -> None:
    note("Calibrating, and testing under other light")
    samples, labels = run.audit.samples, run.audit.labels
    training = _from_each_label_in_turn([sample for sample in samples if sample.part == "train"])
    validation = [sample for sample in samples if sample.part == "val"]
    torch.manual_seed(run.settings.seed)
    _learn_what_is_familiar(model, store, training, run.settings.task.fit)
    held_out: dict[Part, Answers] = {
        "val": _calibrate(model, answer_samples(model, store, validation))
    }
    if test := [sample for sample in samples if sample.part == "test"]:
        held_out["test"] = answer_samples(model, store, test)

    def accuracy_under(change: Change) -> float:
        return answer_samples(model, store, validation, lambda _, pixels: change(pixels)).accuracy

    # Export needs these, and must not depend on the user's folder staying as it was.
    kept = training[:_KEPT_TRAINING_PHOTOS] + validation + test
    store.copy_to(run.kept_pixels.path, (sample.slot for sample in kept))
    answers = held_out["val"]
    results = Results(
        history=history,
        best_epoch=kept_epoch,
        model_facts=model.facts,
        scores={
            part: score(a.truth, a.logits.argmax(1), [s.group for s in a.samples], labels)
            for part, a in held_out.items()
        },
        stress={name: accuracy_under(STRESSES[name]) for name in track(STRESSES, "Other light")},
        calibration=measure_calibration(answers.probabilities, answers.truth),
        feature_spread=feature_spread(answers.features, answers.truth),
        kept=[sample.model_copy(update={"slot": slot}) for slot, sample in enumerate(kept)],
        finished_at=datetime.now(UTC),
    )
    save_weights(run.weights_file, model.state_dict())
    write_report(run, results, model, answers, store)
    # Last, because this file marks the run as finished.
    write_record(run.results_file, results)


def _learn_what_is_familiar(
    model: Classifier, store: Store, training: list[Sample], fit: Fit
) -> None:
    """From the photos as other cameras would see them, or only this camera would be familiar."""
    views = list(islice(cycle(training), int(np.clip(2 * len(training), *_FAMILIAR_VIEWS))))
    answers = answer_samples(model, store, views, lambda _, pixels: seen_otherwise(pixels, fit))
    model.familiarity.fit(answers.middle)


@torch.no_grad()
def _calibrate(model: Classifier, validation: Answers) -> Answers:
    """The temperature goes into the head, so that every runtime gets calibrated confidence."""
    temperature = fit_temperature(validation.logits, validation.truth)
    for parameter in model.head.parameters():
        parameter.div_(temperature)
    return dataclasses.replace(validation, logits=validation.logits / temperature)


def _from_each_label_in_turn(samples: Sequence[Sample]) -> list[Sample]:
    """Shuffled so that any first few are a fair sample."""
    by_label: dict[int, list[Sample]] = {}
    for index in np.random.default_rng(0).permutation(len(samples)):
        by_label.setdefault(samples[index].label, []).append(samples[index])
    return list(filter(None, chain.from_iterable(zip_longest(*by_label.values()))))
