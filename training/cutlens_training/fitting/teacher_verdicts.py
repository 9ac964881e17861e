"""How a linear head on the teacher's features does on each photo, out of fold."""

import numpy as np
from numpy.typing import NDArray

from cutlens_core.base_model import Record, parse_record
from cutlens_training.dataset.audit import Audit
from cutlens_training.dataset.split import Difficulty, Example, in_part
from cutlens_training.evaluation.calibration import choose_temperature
from cutlens_training.evaluation.inference import Embeddings
from cutlens_training.evaluation.thresholds import choose_thresholds
from cutlens_training.evaluation.verdicts import outcomes_of
from cutlens_training.fitting.feature_extractor import FeatureExtractor
from cutlens_training.fitting.linear_probe import out_of_fold
from cutlens_training.runs import Run, write_record

_FILE = "teacher.json"


class _Verdicts(Record):
    # Whether the photo's top label is right, whether it is familiar, and whether it is recognised.
    by_slot: dict[int, tuple[bool, bool, bool]]


def cross_validate_teacher(run: Run, audit: Audit, teacher: FeatureExtractor) -> Difficulty:
    asked = teacher.embed(run.all_pixels, in_part(audit.examples, "train", "val"))
    training = asked.select([audit.val_is_cut or e.part == "train" for e in asked.examples])
    verdicts = _Verdicts(
        by_slot=rate_difficulty(teacher, training, asked, audit.labels, run.settings.seed)
    )
    write_record(run.work_folder / _FILE, verdicts)
    return verdicts.by_slot


def rate_difficulty(
    teacher: FeatureExtractor, training: Embeddings, asked: Embeddings, labels: list[str], seed: int
) -> dict[int, tuple[bool, bool, bool]]:
    [found] = out_of_fold(teacher.backbone, len(labels), training, asked.select([]), [asked], seed)
    found = found.with_temperature(choose_temperature(found.logits, found.examples))
    outcomes = np.array(outcomes_of(choose_thresholds(found, found, labels)[0], found.outputs()))
    rows = np.stack([found.right, outcomes != "unfamiliar", outcomes == "recognised"], 1).tolist()
    return {example.slot: row for example, row in zip(found.examples, rows, strict=True)}


def teacher_is_right(run: Run, examples: list[Example]) -> NDArray[np.bool_] | None:
    if not (path := run.work_folder / _FILE).exists():
        return None
    by_slot = parse_record(_Verdicts, path.read_bytes(), str(path)).by_slot
    return np.array([by_slot[example.slot][0] for example in examples])
