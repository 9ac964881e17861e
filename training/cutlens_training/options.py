"""What a user asks of training, and the settings that a run stores for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from cutlens_training.dataset.layout import task_for
from cutlens_training.errors import InputError
from cutlens_training.models import model_spec
from cutlens_training.models.base import (
    Recipe,
)
from cutlens_training.photos.framing import Fit
from cutlens_training.runs import Run, Settings
from cutlens_training.tasks import declared_task, name_key, task_name
from cutlens_training.text import printable


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a choice to the task, the model, or the run being resumed."""

    model: str | None = None
    model_settings: Mapping[str, str] = field(default_factory=dict)
    epochs: int | None = None
    seed: int | None = None
    fit: Fit | None = None
    weights: Path | None = None
    from_scratch: bool = False
    teacher_weights: Path | None = None
    no_teacher: bool = False
    practice: bool = False

    def __post_init__(self) -> None:
        faults = {
            "epochs must be from 1 to 10000": self.epochs not in (None, *range(1, 10_001)),
            f"seed must be from 0 to {2**32 - 1}": not 0 <= (self.seed or 0) < 2**32,
            "fit must be crop or pad": self.fit not in (None, "crop", "pad"),
            "give weights or from_scratch, not both": self.weights and self.from_scratch,
            "give teacher_weights or no_teacher, not both": self.teacher_weights
            and self.no_teacher,
        }
        if found := [message for message, is_fault in faults.items() if is_fault]:
            raise InputError("; ".join(found))


def settings_for(photos: Path, task: str, options: Options) -> Settings:
    chosen = task_for(photos, task)
    spec = model_spec(options.model or chosen.model)
    fit = options.fit or (chosen.fit if declared_task(task) else spec.fit)
    wants_teacher = options.teacher_weights or not (options.no_teacher or options.from_scratch)
    return Settings(
        task=chosen.model_copy(update={"fit": fit}),
        model=spec.name,
        model_settings=spec.settle(options.model_settings),
        input_size=spec.input_size,
        epochs=options.epochs,
        seed=options.seed or 0,
        photos=_stored_path(photos),
        weights=_stored_path(options.weights) if options.weights else None,
        from_scratch=options.from_scratch,
        uses_teacher=bool(wants_teacher) and isinstance(spec.recipe, Recipe),
        teacher_weights=_stored_path(options.teacher_weights) if options.teacher_weights else None,
        practice=options.practice,
        started_at=datetime.now(UTC),
    )


def require_same_request(run: Run, photos: Path, task: str, options: Options) -> None:
    settings = run.settings
    asked_and_stored = {
        "PHOTOS": (_stored_path(photos), settings.photos),
        "--task": (name_key(task_name(task)), name_key(settings.task.name)),
        "--model": (options.model and options.model.lower(), settings.model),
        "--set": (
            model_spec(settings.model).settle(options.model_settings)
            if options.model_settings
            else None,
            settings.model_settings,
        ),
        "--epochs": (options.epochs, settings.epochs),
        "--seed": (options.seed, settings.seed),
        "--fit": (options.fit, settings.task.fit),
        "--weights": (options.weights and _stored_path(options.weights), settings.weights),
        "--from-scratch": (options.from_scratch or None, settings.from_scratch),
        "--teacher-weights": (
            options.teacher_weights and _stored_path(options.teacher_weights),
            settings.teacher_weights,
        ),
        "--no-teacher": (options.no_teacher or None, not settings.uses_teacher),
    }
    for option, (asked, stored) in asked_and_stored.items():
        if asked is not None and asked != stored:
            was = "left out" if stored is None or stored is False else stored
            raise InputError(f"{run.path}: can't resume with {option} {asked}; it was {was}")


def _stored_path(path: Path) -> str:
    return printable(str(path.resolve()))
