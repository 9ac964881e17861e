"""A run's options with every choice made, as run.json stores them."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Final, Literal

from pydantic import AwareDatetime

from cutlens_core.errors import InputError
from cutlens_core.tasks import Task, declared_task
from cutlens_training.dataset.layout import task_for
from cutlens_training.models import model_spec
from cutlens_training.models.base import ModelSpec
from cutlens_training.options import Options, stored_path

RUN_FORMAT: Final = 3


class Settings(Options):
    format_version: Literal[1, 2, 3] = RUN_FORMAT
    task: Task
    photos: str
    model: str
    seed: int
    input_size: int
    uses_teacher: bool
    practice: bool
    started_at: AwareDatetime
    parent: str | None = None  # The id of the run in `after`.


def settings_for(photos: Path, task: str, options: Options, *, practice: bool) -> Settings:
    chosen = task_for(photos, task)
    spec = model_spec(options.model or chosen.model)
    if spec.recipe is None and options.from_scratch:
        raise InputError(f"{spec.name} needs its pretrained weights; add --model phone")
    fit = options.fit or (chosen.fit if declared_task(task) else spec.fit)
    settled = {
        "model": spec.name,
        "settings": spec.settle(options.settings),
        "seed": options.seed or 0,
    }
    return Settings(
        **dict(options.model_copy(update=settled)),
        task=chosen.model_copy(update={"fit": fit}),
        photos=stored_path(photos),
        input_size=spec.input_size,
        uses_teacher=uses_teacher(options, spec),
        practice=practice,
        started_at=datetime.now(UTC),
    )


def uses_teacher(options: Options, spec: ModelSpec) -> bool:
    wanted = options.teacher_weights or not (options.no_teacher or options.from_scratch)
    return bool(wanted) and spec.recipe is not None
