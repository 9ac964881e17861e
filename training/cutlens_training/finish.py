"""Turning a fitted model into a finished run: weights, scores, kept photos and the report."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, islice, zip_longest

import numpy as np

from cutlens_training.checkpoint import save_weights
from cutlens_training.dataset.layout import Part
from cutlens_training.dataset.split import Sample
from cutlens_training.inference import Answers, answer_samples
from cutlens_training.metrics import Epoch, best_epoch, feature_spread, score
from cutlens_training.models.base import Classifier
from cutlens_training.photos.store import PixelStore
from cutlens_training.report.page import write_report
from cutlens_training.runs import Results, Run, write_record

CALIBRATION_PHOTOS = 256


def finish_run(run: Run, model: Classifier, store: PixelStore, history: list[Epoch]) -> None:
    samples, labels = run.audit.samples, run.audit.labels
    held_out: dict[Part, Answers] = {}
    for part in ("val", "test"):
        if members := [sample for sample in samples if sample.part == part]:
            held_out[part] = answer_samples(model, store, members)

    # Export needs these, and must not depend on the user's folder staying as it was.
    kept = _calibration_samples(samples) + [s for s in samples if s.part != "train"]
    store.copy_to(run.kept_pixels.path, (sample.slot for sample in kept))
    results = Results(
        finished_at=datetime.now(UTC),
        history=history,
        best_epoch=best_epoch(history).number,
        scores={
            part: score(a.truth, a.probabilities.argmax(1), [s.group for s in a.samples], labels)
            for part, a in held_out.items()
        },
        feature_spread=feature_spread(held_out["val"].features, held_out["val"].truth),
        kept=[sample.model_copy(update={"slot": slot}) for slot, sample in enumerate(kept)],
    )
    save_weights(run.weights_file, model.state_dict())
    write_report(run, results, held_out["val"], store)
    # Last, because this file marks the run as finished.
    write_record(run.results_file, results)


def _calibration_samples(samples: Sequence[Sample]) -> list[Sample]:
    """Training photos at random, from each label in turn."""
    by_label: dict[int, list[Sample]] = {}
    for index in np.random.default_rng(0).permutation(len(samples)):
        if samples[index].part == "train":
            by_label.setdefault(samples[index].label, []).append(samples[index])
    in_turn = chain.from_iterable(zip_longest(*by_label.values()))
    return list(islice(filter(None, in_turn), CALIBRATION_PHOTOS))
