"""`--after`: what a run takes from the one that it follows."""

from pathlib import Path

import torch

from cutlens_core.errors import InputError
from cutlens_core.progress import note
from cutlens_core.tasks import name_key, task_name
from cutlens_training.fitting.checkpoint import save_weights
from cutlens_training.models import model_spec
from cutlens_training.models.base import Classifier, Recipe
from cutlens_training.models.pretrained import read_weights
from cutlens_training.options import Options, flag
from cutlens_training.runs import Run

# The tensors that have a row for each label.
_BY_LABEL = ("head.weight", "head.bias", "centres")
_LEARNT = "learnt"


def inherit_options(task: str, options: Options) -> Options:
    """The network stays the parent's. What else is left out is as the parent had it."""
    if not options.after:
        return options
    parent = Run(Path(options.after))
    before = parent.settings
    if name_key(task_name(task)) != name_key(before.task.name):
        raise InputError(f"{parent.path}: is a run of '{before.task.name}', not of '{task}'")
    if not parent.is_finished:
        raise InputError(f"{parent.path}: is unfinished, so no run can follow it")
    spec = model_spec(before.model)
    fixed: dict[str, object] = {
        "model": spec.name,
        "fit": before.task.fit,
        "settings": spec.settle(before.settings),
    }
    fixed |= {"from_scratch": before.from_scratch}
    asked = dict(options) | {"settings": spec.settle({**before.settings, **options.settings})}
    for name, value in fixed.items():
        if asked[name] not in (None, False, value):
            raise InputError(
                f"{parent.path}: was trained with another {flag(name)}; leave that out, or --after"
            )
    had_none = spec.recipe is not None and not before.uses_teacher
    no_teacher = options.no_teacher or (had_none and not options.teacher_weights)
    inherited = {
        "seed": before.seed if options.seed is None else options.seed,
        "weights": options.weights or before.weights,
        "teacher_weights": options.teacher_weights
        or (None if no_teacher else before.teacher_weights),
        "no_teacher": no_teacher,
    }
    return options.model_copy(update=fixed | inherited)


def _start_file(run: Run) -> Path:
    return run.work_folder / "start.safetensors"


def weights_to_start_from(parent: Run) -> Path | None:
    """Of a network that never saw the validation photos, which will set the new thresholds."""
    if not isinstance(model_spec(parent.settings.model).recipe, Recipe):
        return None
    path = parent.held_out_weights_file if "val" in parent.learnt_parts else parent.weights_file
    if path == parent.held_out_weights_file and path.name not in parent.results.sha256:
        note(
            f"{parent.path} kept no weights from before its validation cut, so training starts anew"
        )
        return None
    return parent.results.require_intact(path)


def keep_starting_weights(run: Run, parent: Run, source: Path, learnt: set[int]) -> None:
    """A label keeps its row of the head, wherever it now stands. `learnt` are old photos' slots."""
    settings = run.settings
    torch.manual_seed(settings.seed)
    blank = model_spec(settings.model).build(len(settings.task.labels), None, settings.settings)
    weights, own = read_weights(source), blank.state_dict()
    rows = {name_key(name): row for row, name in enumerate(parent.audit.labels)}
    for name in own.keys() & _BY_LABEL:
        for row, label in enumerate(settings.task.label_names):
            if name_key(label) in rows:
                own[name][row] = weights[name][rows[name_key(label)]]
    kept = {name: weights[name] for name in own.keys() - _BY_LABEL}
    save_weights(_start_file(run), own | kept | {_LEARNT: torch.tensor(sorted(learnt))})


def continued_model(run: Run) -> tuple[Classifier, set[int]] | None:
    """With the slots of the photos that it knows."""
    if not _start_file(run).exists():
        return None
    settings, weights = run.settings, read_weights(_start_file(run))
    model = model_spec(settings.model).build(len(settings.task.labels), None, settings.settings)
    learnt = set(weights.pop(_LEARNT).tolist())
    model.load_state_dict(weights)
    return model, learnt
