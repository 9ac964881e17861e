"""Measuring verdicts against true labels."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cutlens_export.manifest import PROBABILITIES, Contract
from cutlens_export.recogniser import Recogniser
from cutlens_export.verdict import Outputs, decide
from cutlens_training.calibration import Calibration, measure_calibration
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import PARTS, Layout, part_folders, read_layout
from cutlens_training.dataset.split import Sample
from cutlens_training.errors import InputError, some_of
from cutlens_training.metrics import Scores, ratio, score
from cutlens_training.photos.decode import Photo
from cutlens_training.progress import note
from cutlens_training.stress import STRESSES


class Evaluation(Scores):
    answered: float
    answered_accuracy: float | None
    outcomes: dict[str, int]
    calibration: Calibration


class FolderEvaluation(Evaluation):
    unreadable: dict[str, str]
    stress: dict[str, Evaluation]


def evaluate_outputs(
    contract: Contract, outputs: Sequence[Outputs], samples: Sequence[Sample]
) -> Evaluation:
    names = [label.name for label in contract.labels]
    truth = np.array([sample.label for sample in samples])
    probabilities = np.stack([each[PROBABILITIES] for each in outputs])
    outcomes = [decide(contract, each).outcome for each in outputs]
    right_when_answered = (probabilities.argmax(1) == truth)[np.equal(outcomes, "recognised")]
    return Evaluation(
        **dict(score(truth, probabilities.argmax(1), [sample.group for sample in samples], names)),
        answered=len(right_when_answered) / len(samples),
        answered_accuracy=ratio(right_when_answered.sum(), len(right_when_answered)),
        outcomes=dict(Counter(outcomes).most_common()),
        calibration=measure_calibration(probabilities, truth),
    )


def evaluate_folder(
    recogniser: Recogniser, photos: Path, *, stress: bool = False
) -> FolderEvaluation:
    plain: list[Outputs] = []
    stressed: dict[str, list[Outputs]] = {name: [] for name in STRESSES if stress}

    def answer(_: int, photo: Photo) -> None:
        pixels = recogniser.frame(photo)
        plain.append(recogniser.run(pixels))
        for name, outputs in stressed.items():
            outputs.append(recogniser.run(STRESSES[name](pixels)))

    contract = recogniser.contract
    audit = audit_photos(_layout_to_score(photos, contract), answer)
    if not plain:
        causes = [f"{name} {cause}" for name, cause in audit.unreadable.items()]
        raise InputError(f"{photos}: no photo could be read: {some_of(causes)}")
    samples = sorted(audit.samples + audit.left_out, key=lambda sample: sample.slot)
    return FolderEvaluation(
        **dict(evaluate_outputs(contract, plain, samples)),
        unreadable=audit.unreadable,
        stress={name: evaluate_outputs(contract, each, samples) for name, each in stressed.items()},
    )


def _layout_to_score(photos: Path, contract: Contract) -> Layout:
    layout = read_layout(photos, contract.as_task())
    if parts := part_folders(photos):
        # Scoring `train` along with the rest would flatter.
        part, folder = max(parts, key=lambda found: PARTS.index(found[0]))
        note(f"Evaluating on {folder}")
        layout.entries[:] = [entry for entry in layout.entries if entry.part == part]
    return layout
