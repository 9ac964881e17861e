"""`cutlens.train`"""

import os
from collections.abc import Mapping
from pathlib import Path

from cutlens.api import PathName, optional_path
from cutlens_training.options import Options
from cutlens_training.photos.framing import Fit
from cutlens_training.runs import Run
from cutlens_training.train import resume_run, start_run


def train(
    photos: PathName,
    task: PathName,
    *,
    model: str | None = None,
    settings: Mapping[str, str | int] | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    fit: Fit | None = None,
    out: PathName | None = None,
    resume: bool = False,
    weights: PathName | None = None,
    from_scratch: bool = False,
    teacher_weights: PathName | None = None,
    no_teacher: bool = False,
) -> Run:
    """Trains on one folder of photos for each label, as `cutlens train` does.

    `task` is a built-in task, a name of your own, or a task's TOML file. None leaves a choice to
    the task, the model or the run being resumed. The result serves as the run folder's path.
    """
    options = Options(
        model=model,
        model_settings={name: str(value) for name, value in (settings or {}).items()},
        epochs=epochs,
        seed=seed,
        fit=fit,
        weights=optional_path(weights),
        from_scratch=from_scratch,
        teacher_weights=optional_path(teacher_weights),
        no_teacher=no_teacher,
    )
    go = resume_run if resume else start_run
    return go(Path(photos), os.fspath(task), options, optional_path(out))
