"""Turning a fitted model into a finished run: calibration, scores, kept photos and the report."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, cycle, islice, zip_longest

import numpy as np
import torch

from cutlens_core.photos.preprocessing import Fit
from cutlens_core.progress import note, track
from cutlens_training.dataset.layout import Part
from cutlens_training.dataset.split import Example
from cutlens_training.dataset.store import Store
from cutlens_training.evaluation.calibration import choose_temperature, measure_calibration
from cutlens_training.evaluation.inference import Predictions, predict_examples
from cutlens_training.evaluation.metrics import Epoch, feature_spread, score
from cutlens_training.evaluation.stress import STRESSES, Change
from cutlens_training.fitting.augmentation import augment
from cutlens_training.fitting.checkpoint import save_weights
from cutlens_training.models.base import Classifier
from cutlens_training.report.page import write_report
from cutlens_training.runs import Results, Run, write_record

_KEPT_TRAINING_PHOTOS = 256
_FAMILIAR_VIEWS = (400, 1000)


def finish_run(
    run: Run, model: Classifier, store: Store, history: list[Epoch], kept_epoch: int
) -> None:
    note("Calibrating, and testing under other light")
    examples, labels = run.audit.examples, run.audit.labels
    training = _from_each_label_in_turn(
        [example for example in examples if example.part == "train"]
    )
    validation = [example for example in examples if example.part == "val"]
    torch.manual_seed(run.settings.seed)
    _learn_what_is_familiar(model, store, training, run.settings.task.fit)
    held_out: dict[Part, Predictions] = {
        "val": _calibrate(model, predict_examples(model, store, validation))
    }
    if test := [example for example in examples if example.part == "test"]:
        held_out["test"] = predict_examples(model, store, test)

    def accuracy_under(change: Change) -> float:
        return predict_examples(model, store, validation, lambda _, pixels: change(pixels)).accuracy

    # Export needs these, and must not depend on the user's folder staying as it was.
    kept = training[:_KEPT_TRAINING_PHOTOS] + validation + test
    store.copy_to(run.kept_pixels.path, (example.slot for example in kept))
    answers = held_out["val"]
    results = Results(
        history=history,
        best_epoch=kept_epoch,
        model_facts=model.facts,
        scores={
            part: score(a.truth, a.logits.argmax(1), [s.group for s in a.examples], labels)
            for part, a in held_out.items()
        },
        stress={name: accuracy_under(STRESSES[name]) for name in track(STRESSES, "Other light")},
        calibration=measure_calibration(answers.probabilities, answers.truth),
        feature_spread=feature_spread(answers.features, answers.truth),
        kept=[example.model_copy(update={"slot": slot}) for slot, example in enumerate(kept)],
        finished_at=datetime.now(UTC),
    )
    save_weights(run.weights_file, model.state_dict())
    write_report(run, results, model, answers, store)
    # Last, because this file marks the run as finished.
    write_record(run.results_file, results)


def _learn_what_is_familiar(
    model: Classifier, store: Store, training: list[Example], fit: Fit
) -> None:
    """From the photos as other cameras would see them, or only this camera would be familiar."""
    views = list(islice(cycle(training), int(np.clip(2 * len(training), *_FAMILIAR_VIEWS))))
    answers = predict_examples(model, store, views, lambda _, pixels: augment(pixels, fit))
    model.familiarity.estimate(answers.middle)


@torch.no_grad()
def _calibrate(model: Classifier, validation: Predictions) -> Predictions:
    """The temperature goes into the head, so that every runtime gets calibrated confidence."""
    temperature = choose_temperature(validation.logits, validation.truth)
    for parameter in model.head.parameters():
        parameter.div_(temperature)
    return dataclasses.replace(validation, logits=validation.logits / temperature)


def _from_each_label_in_turn(examples: Sequence[Example]) -> list[Example]:
    """Shuffled so that any first few are a fair sample."""
    by_label: dict[int, list[Example]] = {}
    for index in np.random.default_rng(0).permutation(len(examples)):
        by_label.setdefault(examples[index].label, []).append(examples[index])
    return list(filter(None, chain.from_iterable(zip_longest(*by_label.values()))))
