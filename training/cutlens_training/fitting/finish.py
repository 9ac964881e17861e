"""Turning a fitted model into a finished run: thresholds, scores, kept photos and the report."""

from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np
import torch
from numpy.typing import NDArray

from cutlens_core.bundle.manifest import PROBABILITIES, Outputs, Threshold
from cutlens_core.photos.preprocessing import Pixels
from cutlens_training.checksums import checksums_of
from cutlens_training.dataset.folder_names import Part
from cutlens_training.dataset.split import balanced_subsample, in_part
from cutlens_training.dataset.store import Store
from cutlens_training.evaluation import thresholds
from cutlens_training.evaluation.calibration import choose_temperature, measure_calibration
from cutlens_training.evaluation.fitness import assess
from cutlens_training.evaluation.inference import Predictions
from cutlens_training.evaluation.metrics import Epoch, feature_spread, score
from cutlens_training.evaluation.separation import measure_separations
from cutlens_training.evaluation.stress import stressed_in_turn
from cutlens_training.evaluation.verdicts import labels_given
from cutlens_training.fitting.checkpoint import save_weights
from cutlens_training.fitting.cross_validation import TeacherVerdicts
from cutlens_training.fitting.held_out import HeldOut
from cutlens_training.models.base import Classifier, to_unit_range
from cutlens_training.models.light import LightMeter
from cutlens_training.report.page import write_report
from cutlens_training.runs import Results, Run, write_record
from cutlens_training.settings import RUN_FORMAT

_KEPT_TRAINING_PHOTOS = 256
_METERED_PHOTOS = 500


@torch.no_grad()
def finish_run(
    run: Run,
    model: Classifier,
    store: Store,
    history: list[Epoch],
    held_out: HeldOut,
    teacher: TeacherVerdicts | None,
) -> None:
    examples, labels = run.audit.examples, run.audit.labels
    market_right = teacher.right(held_out.validation.examples) if teacher else None
    held_out = _calibrate(model.cpu(), held_out, market_right)
    validation = held_out.validation
    outputs = _outputs(store, validation)
    limits = _thresholds(run, store, held_out, outputs, teacher)
    parts: dict[Part, Predictions | None] = {"val": validation, "test": held_out.test}
    # Export needs these, and must not depend on the user's folder staying as it was.
    kept = balanced_subsample(in_part(examples, "train"), _KEPT_TRAINING_PHOTOS)
    kept += in_part(examples, "val", "test")
    store.copy_to(run.photos_file, (example.slot for example in kept))
    save_weights(run.weights_file, model.state_dict())
    results = Results(
        history=history,
        best_epoch=len(history),
        model_facts=model.facts,
        scores={
            part: score(each.truth, each.logits.argmax(1), [e.group for e in each.examples], labels)
            for part, each in parts.items()
            if each
        },
        stress=_accuracy_by_change(held_out),
        calibration=measure_calibration(validation.probabilities, validation.truth),
        feature_spread=feature_spread(validation.features, validation.truth),
        thresholds=limits,
        separations=measure_separations(validation, labels),
        fitness=assess(limits, labels, outputs, validation.examples, examples, market_right),
        kept=[example.model_copy(update={"slot": slot}) for slot, example in enumerate(kept)],
        finished_at=datetime.now(UTC),
        sha256=checksums_of(run.photos_file, run.weights_file, run.held_out_weights_file),
    )
    write_report(run, results, model, validation, labels_given(limits, outputs), store)
    write_record(run.settings_file, run.settings.model_copy(update={"format_version": RUN_FORMAT}))
    # Last, because this file marks the run as finished.
    write_record(run.results_file, results)


def _calibrate(
    model: Classifier, held_out: HeldOut, teacher_right: NDArray[np.bool_] | None
) -> HeldOut:
    """The temperature goes into the head, so that every runtime gets calibrated confidence."""
    temperature = choose_temperature(
        held_out.validation.logits, held_out.validation.truth, teacher_right
    )
    for parameter in model.head.parameters():
        parameter.div_(temperature)
    return held_out.cooled(temperature)


def _thresholds(
    run: Run,
    store: Store,
    held_out: HeldOut,
    outputs: list[Outputs],
    teacher: TeacherVerdicts | None,
) -> list[Threshold]:
    validation = held_out.validation
    unfamiliar = teacher.unfamiliar(validation.examples) if teacher else None
    slots = [
        e.slot
        for e in balanced_subsample(in_part(run.audit.examples, "train", "val"), _METERED_PHOTOS)
    ]
    changed = (stressed_in_turn(*photo) for photo in enumerate(store.each(slots)))
    limits = thresholds.retake_thresholds(_metered(store.each(slots)) + _metered(changed))
    distances = np.concatenate([e.distance for e in (validation, *held_out.stressed.values())])
    limits.append(thresholds.distance_threshold(distances.tolist(), len(outputs)))
    limits.append(thresholds.likeness_threshold(validation, unfamiliar))
    eligible = labels_given(limits, outputs) >= 0
    return [*limits, thresholds.confidence_threshold(validation, eligible)]


def _outputs(store: Store, predictions: Predictions) -> list[Outputs]:
    """As the deployed graph would give them."""
    columns = {
        PROBABILITIES: predictions.probabilities,
        "confidence": predictions.probabilities.max(1),
        "likeness": thresholds.likeness_to_answer(predictions),
        "distance": predictions.distance,
    }
    quality = _metered(store.each(example.slot for example in predictions.examples))
    return [
        each | {name: np.atleast_1d(column[row]) for name, column in columns.items()}
        for row, each in enumerate(quality)
    ]


def _metered(photos: Iterable[Pixels]) -> list[Outputs]:
    meter = LightMeter()
    measures = (meter(to_unit_range(torch.from_numpy(pixels)[None])) for pixels in photos)
    return [{name: t.numpy().ravel() for name, t in each._asdict().items()} for each in measures]


def _accuracy_by_change(held_out: HeldOut) -> dict[str, float]:
    validation = held_out.validation
    right = dict(zip((e.slot for e in validation.examples), validation.right, strict=True))
    few = next(iter(held_out.stressed.values())).examples
    unchanged = float(np.mean([right[example.slot] for example in few]))
    return {"none": unchanged} | {name: each.accuracy for name, each in held_out.stressed.items()}
