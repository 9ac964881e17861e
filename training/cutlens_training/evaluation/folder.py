"""Measuring verdicts against true labels."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cutlens_core.bundle.manifest import PROBABILITIES, Calibration, Contract, Outputs
from cutlens_core.errors import InputError, some_of
from cutlens_core.photos.decode import Photo
from cutlens_core.progress import note
from cutlens_core.verdicts.recogniser import Recogniser
from cutlens_core.verdicts.verdict import decide
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import PARTS, Layout, part_folders, read_layout
from cutlens_training.dataset.split import Example
from cutlens_training.evaluation.calibration import measure_calibration
from cutlens_training.evaluation.metrics import Scores, ratio, score
from cutlens_training.evaluation.stress import STRESSES


class Evaluation(Scores):
    answered: float
    answered_accuracy: float | None
    outcomes: dict[str, int]
    calibration: Calibration


class FolderEvaluation(Evaluation):
    unreadable: dict[str, str]
    stress: dict[str, Evaluation]


def evaluate_outputs(
    contract: Contract, outputs: Sequence[Outputs], examples: Sequence[Example]
) -> Evaluation:
    names = [label.name for label in contract.labels]
    truth = np.array([example.label for example in examples])
    probabilities = np.stack([each[PROBABILITIES] for each in outputs])
    outcomes = [decide(contract, each).outcome for each in outputs]
    right_when_answered = (probabilities.argmax(1) == truth)[np.equal(outcomes, "recognised")]
    return Evaluation(
        **dict(
            score(truth, probabilities.argmax(1), [example.group for example in examples], names)
        ),
        answered=len(right_when_answered) / len(examples),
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
        pixels = recogniser.preprocess(photo)
        plain.append(recogniser.infer(pixels))
        for name, outputs in stressed.items():
            outputs.append(recogniser.infer(STRESSES[name](pixels)))

    contract = recogniser.contract
    audit = audit_photos(_layout_to_score(photos, contract), answer)
    if not plain:
        causes = [f"{name} {cause}" for name, cause in audit.unreadable.items()]
        raise InputError(f"{photos}: no photo could be read: {some_of(causes)}")
    examples = sorted(audit.examples + audit.left_out, key=lambda example: example.slot)
    return FolderEvaluation(
        **dict(evaluate_outputs(contract, plain, examples)),
        unreadable=audit.unreadable,
        stress={
            name: evaluate_outputs(contract, each, examples) for name, each in stressed.items()
        },
    )


def _layout_to_score(photos: Path, contract: Contract) -> Layout:
    layout = read_layout(photos, contract.as_task())
    if parts := part_folders(photos):
        # Scoring `train` along with the rest would flatter.
        part, folder = max(parts, key=lambda found: PARTS.index(found[0]))
        note(f"Evaluating on {folder}")
        layout.entries[:] = [entry for entry in layout.entries if entry.part == part]
    return layout
