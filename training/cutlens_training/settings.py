"""A run's options with every choice made, as run.json stores them."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Final, Literal

from pydantic import AwareDatetime

from cutlens_core.errors import InputError
from cutlens_core.tasks import Task, declared_task, name_key, task_name
from cutlens_training.dataset.layout import task_for
from cutlens_training.models import model_spec
from cutlens_training.options import Options, flag, stored_path

RUN_FORMAT: Final = 2


class Settings(Options):
    format_version: Literal[1, 2] = RUN_FORMAT
    task: Task
    photos: str
    model: str
    seed: int
    input_size: int
    uses_teacher: bool
    practice: bool
    started_at: AwareDatetime


def settings_for(photos: Path, task: str, options: Options, *, practice: bool) -> Settings:
    chosen = task_for(photos, task)
    spec = model_spec(options.model or chosen.model)
    if spec.recipe is None and options.from_scratch:
        raise InputError(f"{spec.name} needs its pretrained weights; add --model phone")
    fit = options.fit or (chosen.fit if declared_task(task) else spec.fit)
    wants_teacher = options.teacher_weights or not (options.no_teacher or options.from_scratch)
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
        uses_teacher=bool(wants_teacher) and spec.recipe is not None,
        practice=practice,
        started_at=datetime.now(UTC),
    )


def require_same_request(
    run: Path, settings: Settings, photos: Path, task: str, options: Options
) -> None:
    asked, unasked = dict(options), dict(Options())
    if options.settings:
        asked["settings"] = model_spec(settings.model).settle(options.settings)
    stored = dict(settings) | {"fit": settings.task.fit, "no_teacher": not settings.uses_teacher}
    pairs = {
        "PHOTOS": (stored_path(photos), settings.photos),
        "--task": (name_key(task_name(task)), name_key(settings.task.name)),
        **{flag(n): (asked[n], stored[n]) for n in unasked if asked[n] != unasked[n]},
    }
    for option, (now, before) in pairs.items():
        if now != before:
            was = "left out" if before is None or before is False else before
            raise InputError(f"{run}: can't resume with {option} {now}; it was {was}")
