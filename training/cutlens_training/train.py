"""From a folder of photos to a finished run."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from timm.models.vision_transformer import VisionTransformer

from cutlens_core.errors import InputError
from cutlens_core.photos.preprocessing import preprocess
from cutlens_core.progress import console, note
from cutlens_core.tasks import task_name
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import Layout, read_layout
from cutlens_training.dataset.split import UnusablePhotosError, split_examples
from cutlens_training.dataset.store import Store, pixel_store
from cutlens_training.dataset.summary import print_audit
from cutlens_training.evaluation.inference import best_device
from cutlens_training.fitting.distillation import (
    TEACHER,
    build_teacher,
    teacher_feature_store,
    write_teacher_features,
)
from cutlens_training.fitting.distributed import World, join_world
from cutlens_training.fitting.finish import finish_run
from cutlens_training.fitting.solver import Solver
from cutlens_training.fitting.trainer import Trainer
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
from cutlens_training.runs import Run, create_run, newest_run, write_record
from cutlens_training.settings import Settings, require_same_request, settings_for


def start_run(
    photos: Path, task: str, options: Options, out: Path | None = None, *, practice: bool = False
) -> Run:
    with join_world() as world, ExitStack() as locks:

        def begin() -> Path:
            settings = settings_for(photos, task, options, practice=practice)
            layout = read_layout(photos, settings.task)
            _require_few_enough(layout, model_spec(settings.model))
            # Before the long work, so that a failed download costs nothing.
            teacher, _ = _teacher(settings), _starting_model(settings)
            run = create_run(settings, out)
            try:
                locks.enter_context(_lock(run))
                _prepare(run, layout, teacher)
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
            run = Run(out) if out else newest_run(task_name(task), finished=False)
            require_same_request(run.path, run.settings, photos, task, options)
            locks.enter_context(_lock(run))
            if not run.split_file.exists():
                _prepare(run, read_layout(photos, run.settings.task), _teacher(run.settings))
            return run.path

        run = Run(world.on_main(reopen))
        if run.is_finished:
            note(f"{run.path} is already finished")
            return run
        return _train(run, world)


def _require_few_enough(layout: Layout, spec: ModelSpec) -> None:
    count = sum(entry.part in (None, "train") for entry in layout.entries)
    if isinstance(spec.recipe, SolvedRecipe) and count > spec.recipe.max_rows:
        raise InputError(
            f"{layout.root}: has {count:,} photos to train on, over {spec.name}'s limit of "
            f"{spec.recipe.max_rows:,}; use fewer, or another --model"
        )


def _prepare(run: Run, layout: Layout, teacher: VisionTransformer | None) -> None:
    """All that is done once for each photo: decoding, the audit, the split, the teacher."""
    settings, store = run.settings, _all_pixels(run)
    run.work_folder.mkdir(exist_ok=True)
    audit = audit_photos(
        layout,
        lambda slot, photo: store.write(
            slot, preprocess(photo, settings.input_size, settings.task.fit)
        ),
    )
    try:
        examples = split_examples(audit.examples, audit.labels, settings.seed)
        audit = audit.model_copy(update={"examples": examples})
    finally:
        print_audit(audit, console)
    if teacher:
        slots = [example.slot for example in examples if example.part == "train"]
        write_teacher_features(teacher, store, slots, _teacher_features(run))
    write_record(run.split_file, audit)


def _train(run: Run, world: World) -> Run:
    if not run.split_file.exists():
        raise InputError(f"{run.path}: every machine must see the run's folder, under this name")
    settings, store, examples = run.settings, _all_pixels(run), run.audit.examples
    model, spec = _starting_model(settings), model_spec(settings.model)
    fit, epochs, seed = settings.task.fit, settings.epochs, settings.seed
    if spec.caution:
        note(spec.caution)
    if isinstance(spec.recipe, Recipe):
        teacher_features = _teacher_features(run) if settings.uses_teacher else None
        history, kept_epoch = Trainer(
            model,
            spec.recipe,
            store,
            teacher_features,
            examples,
            fit=fit,
            epochs=epochs,
            seed=seed,
            world=world,
        ).train(run.work_folder)
    else:
        assert isinstance(model, SolvedClassifier)
        solver = Solver(model, spec.recipe, store, examples, fit=fit, epochs=epochs, seed=seed)
        history, kept_epoch = world.on_main(partial(solver.solve, run.work_folder))

    def finish() -> None:
        finish_run(run, model.to(best_device()), store, history, kept_epoch)
        shutil.rmtree(run.work_folder)

    world.on_main(finish)
    return run


def _starting_model(settings: Settings) -> Classifier:
    spec, label_count = model_spec(settings.model), len(settings.task.labels)
    torch.manual_seed(settings.seed)
    build = partial(spec.build, label_count, asked=settings.settings)
    if settings.from_scratch:
        return build(None)
    ways_out = "--weights FILE, or pass --from-scratch and expect a much weaker model"
    return build_pretrained(build, spec.pretrained, settings.weights, ways_out)


def _teacher(settings: Settings) -> VisionTransformer | None:
    if not settings.uses_teacher:
        return None
    ways_out = "--teacher-weights FILE, or pass --no-teacher and expect a weaker model"
    build = partial(build_teacher, input_size=settings.input_size)
    return build_pretrained(build, TEACHER, settings.teacher_weights, ways_out)


@contextmanager
def _lock(run: Run) -> Iterator[None]:
    try:
        with FileLock(run.path / ".lock", timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"{run.path}: another process is training this run") from error


def _all_pixels(run: Run) -> Store:
    return pixel_store(run.work_folder / "photos.rgb", run.settings.input_size)


def _teacher_features(run: Run) -> Store:
    return teacher_feature_store(run.work_folder / "teacher_features.f16")
