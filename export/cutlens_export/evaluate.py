"""Measuring verdicts against true labels."""

from collections.abc import Sequence
from pathlib import Path

from cutlens_export.manifest import Contract
from cutlens_export.recogniser import Recogniser
from cutlens_export.verdict import Outputs, decide, top_label
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import PARTS, part_folders, read_layout
from cutlens_training.dataset.split import Sample
from cutlens_training.errors import InputError, some_of
from cutlens_training.metrics import Scores, ratio, score
from cutlens_training.progress import note


class Evaluation(Scores):
    answered: float
    answered_accuracy: float | None
    unreadable: dict[str, str]


def evaluate_outputs(
    contract: Contract,
    outputs: Sequence[Outputs],
    samples: Sequence[Sample],
    unreadable: dict[str, str] | None = None,
) -> Evaluation:
    names = [label.name for label in contract.labels]
    truth, answers = [sample.label for sample in samples], [top_label(each) for each in outputs]
    given = [
        verdict.label == names[label]
        for each, label in zip(outputs, truth, strict=True)
        if (verdict := decide(contract, each)).label is not None
    ]
    return Evaluation(
        **dict(score(truth, answers, [sample.group for sample in samples], names)),
        answered=len(given) / len(samples),
        answered_accuracy=ratio(sum(given), len(given)),
        unreadable=unreadable or {},
    )


def evaluate_folder(recogniser: Recogniser, photos: Path) -> Evaluation:
    layout = read_layout(photos, recogniser.contract.as_task())
    if parts := part_folders(photos):
        # Scoring `train` along with the rest would flatter.
        part, folder = max(parts, key=lambda found: PARTS.index(found[0]))
        note(f"Evaluating on {folder}")
        layout.entries[:] = [entry for entry in layout.entries if entry.part == part]
    outputs: list[Outputs] = []
    audit = audit_photos(
        layout, lambda _, photo: outputs.append(recogniser.run(recogniser.frame(photo)))
    )
    if not outputs:
        causes = [f"{name} {cause}" for name, cause in audit.unreadable.items()]
        raise InputError(f"{photos}: no photo could be read: {some_of(causes)}")
    samples = sorted(audit.samples + audit.left_out, key=lambda sample: sample.slot)
    return evaluate_outputs(recogniser.contract, outputs, samples, audit.unreadable)
