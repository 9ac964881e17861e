"""From a folder of photos to a finished run."""

import dataclasses
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from cutlens_core.errors import InputError
from cutlens_core.files import replacing
from cutlens_core.progress import note
from cutlens_training import format_1
from cutlens_training.dataset.layout import Layout, read_layout
from cutlens_training.dataset.split import UnusablePhotosError
from cutlens_training.evaluation.inference import best_device
from cutlens_training.fitting.distillation import (
    teacher_feature_store,
)
from cutlens_training.fitting.distributed import World, join_world
from cutlens_training.fitting.finish import finish_run
from cutlens_training.fitting.held_out import cross_validate_market, validate_network
from cutlens_training.fitting.solver import Solver
from cutlens_training.fitting.teacher import Teacher, load_teacher
from cutlens_training.fitting.trainer import Trainer, held_out_weights
from cutlens_training.following import continued_model, inherit_options
from cutlens_training.models import model_spec
from cutlens_training.models.base import (
    Classifier,
    ModelSpec,
    Recipe,
    SolvedClassifier,
    SolvedRecipe,
)
from cutlens_training.models.pretrained import build_pretrained
from cutlens_training.options import Options
from cutlens_training.prepare import prepare_run, teacher_verdicts
from cutlens_training.resuming import require_same_photos, run_to_resume
from cutlens_training.runs import Run, create_run
from cutlens_training.settings import Settings, settings_for


def start_run(
    photos: Path, task: str, options: Options, out: Path | None = None, *, practice: bool = False
) -> Run:
    with join_world() as world, ExitStack() as locks:

        def begin() -> Path:
            settings = settings_for(photos, task, inherit_options(task, options), practice=practice)
            if settings.after:
                settings = _as_child(settings, Run(Path(settings.after)))
            layout = read_layout(photos, settings.task)
            _require_few_enough(layout, model_spec(settings.model))
            # Before the long work, so that a failed download costs nothing.
            teacher = _teacher(settings)
            if model_spec(settings.model).recipe and not settings.after:
                _starting_model(settings)
            run = create_run(settings, out)
            try:
                locks.enter_context(_lock(run))
                prepare_run(run, layout, teacher)
            except UnusablePhotosError:
                # The folder was new or empty, and the same --out should work on mended photos.
                locks.close()
                shutil.rmtree(run.path)
                raise
            return run.path

        return _train(Run(world.on_main(begin)), world)


def resume_run(photos: Path, task: str, options: Options, out: Path | None = None) -> Run:
    with join_world() as world, ExitStack() as locks:

        def reopen() -> Path:
            run = run_to_resume(photos, task, inherit_options(task, options), out)
            locks.enter_context(_lock(run))
            if not run.split_file.exists():
                shutil.rmtree(run.work_folder, ignore_errors=True)
                prepare_run(run, read_layout(photos, run.settings.task), _teacher(run.settings))
            elif not run.is_finished:
                require_same_photos(run, photos)
            return run.path

        run = Run(world.on_main(reopen))
        if run.is_finished:
            note(f"{run.path} is already finished")
            return run
        return _train(run, world)


def _as_child(settings: Settings, parent: Run) -> Settings:
    same = {name: getattr(parent.settings, name) for name in ("input_size", "practice")}
    return settings.model_copy(update={"parent": parent.id, **same})


def _require_few_enough(layout: Layout, spec: ModelSpec) -> None:
    count = sum(entry.part in (None, "train") for entry in layout.entries)
    if isinstance(spec.recipe, SolvedRecipe) and count > spec.recipe.max_rows:
        raise InputError(
            f"{layout.root}: has {count:,} photos to train on, over {spec.name}'s limit of "
            f"{spec.recipe.max_rows:,}; use fewer, or another --model"
        )


def _train(run: Run, world: World) -> Run:
    if not run.split_file.exists():
        raise InputError(f"{run.path}: every machine must see the run's folder, under this name")
    settings, store, spec = run.settings, run.all_pixels, model_spec(run.settings.model)
    if spec.caution:
        note(spec.caution)
    if spec.recipe is None:
        world.on_main(partial(_solve_market, run))
        return run
    model, learnt = continued_model(run) or (_starting_model(settings), None)
    examples = run.audit.examples
    fit, epochs, seed = settings.task.fit, settings.epochs, settings.seed
    if isinstance(recipe := spec.recipe, Recipe):
        if settings.from_scratch:
            recipe = dataclasses.replace(recipe, frozen=())
        if settings.format_version == 1:
            length = format_1.EPOCHS.get(spec.name, recipe.epochs)
            recipe = dataclasses.replace(recipe, epochs=length)
        targets = (
            teacher_feature_store(run.work_folder)
            if settings.uses_teacher and learnt is None
            else None
        )
        history = Trainer(
            model,
            recipe,
            store,
            targets,
            examples,
            fit=fit,
            epochs=epochs,
            seed=seed,
            world=world,
            refits=run.audit.val_is_cut,
            learnt=learnt,
        ).train(run.work_folder)
    else:
        assert isinstance(model, SolvedClassifier)
        solver = Solver(model, recipe, store, examples, fit=fit, epochs=epochs, seed=seed)
        history = world.on_main(partial(solver.solve, run.work_folder))

    def finish() -> None:
        model.to(best_device())
        held_out = validate_network(model, _before_refit(run), store, run.audit, fit)
        finish_run(run, model, store, history, held_out, teacher_verdicts(run))
        shutil.rmtree(run.work_folder)

    world.on_main(finish)
    return run


def _before_refit(run: Run) -> Classifier | None:
    path = held_out_weights(run.work_folder)
    if not path.exists():
        return None
    with replacing(run.held_out_weights_file) as temporary:
        shutil.copyfile(path, temporary)
    return run.model_from(path).to(best_device())


def _solve_market(run: Run) -> None:
    if run.settings.epochs:
        note("market is solved in one pass, so --epochs changes nothing")
    teacher = _teacher(run.settings)
    assert teacher
    held_out = cross_validate_market(teacher, run.all_pixels, run.audit, run.settings.seed)
    finish_run(run, teacher.model, run.all_pixels, [], held_out, None)
    shutil.rmtree(run.work_folder)


def _starting_model(settings: Settings) -> Classifier:
    spec, label_count = model_spec(settings.model), len(settings.task.labels)
    torch.manual_seed(settings.seed)
    build = partial(spec.build, label_count, asked=settings.settings)
    if settings.from_scratch:
        return build(None)
    ways_out = "--weights FILE, or pass --from-scratch and expect a much weaker model"
    return build_pretrained(build, spec.pretrained, settings.weights, ways_out)


def _teacher(settings: Settings) -> Teacher | None:
    label_count = len(settings.task.labels)
    if model_spec(settings.model).recipe is None:
        return load_teacher(settings.weights or settings.teacher_weights, label_count)
    return load_teacher(settings.teacher_weights, label_count) if settings.uses_teacher else None


@contextmanager
def _lock(run: Run) -> Iterator[None]:
    try:
        with FileLock(run.path / ".lock", timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"{run.path}: another process is training this run") from error
