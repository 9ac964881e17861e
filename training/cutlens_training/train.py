"""From a folder of photos to a finished run."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from timm.models.vision_transformer import VisionTransformer

from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import Layout, read_layout, task_for
from cutlens_training.dataset.split import UnfitPhotosError, split_samples
from cutlens_training.dataset.summary import print_audit
from cutlens_training.errors import InputError
from cutlens_training.finish import finish_run
from cutlens_training.fit import Fitter
from cutlens_training.models import model_spec
from cutlens_training.models.base import Classifier
from cutlens_training.models.pretrained import build_pretrained
from cutlens_training.photos.framing import Fit, frame
from cutlens_training.progress import console, note
from cutlens_training.runs import Run, Settings, create_run, newest_run, write_record
from cutlens_training.store import Store, pixel_store
from cutlens_training.tasks import name_key, task_name
from cutlens_training.teacher import TEACHER, build_teacher, lesson_store, write_lessons
from cutlens_training.text import printable


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a choice to the task, the model, or the run being resumed."""

    model: str | None = None
    epochs: int | None = None
    seed: int | None = None
    fit: Fit | None = None
    weights: Path | None = None
    from_scratch: bool = False
    teacher_weights: Path | None = None
    no_teacher: bool = False
    practice: bool = False


def start_run(photos: Path, task: str, options: Options, out: Path | None = None) -> Run:
    chosen = task_for(photos, task)
    spec = model_spec(options.model or chosen.model)
    settings = Settings(
        task=chosen.model_copy(update={"fit": options.fit or chosen.fit}),
        model=spec.name,
        input_size=spec.input_size,
        epochs=options.epochs,
        seed=options.seed or 0,
        photos=_stored_path(photos),
        weights=_stored_path(options.weights) if options.weights else None,
        from_scratch=options.from_scratch,
        uses_teacher=bool(options.teacher_weights)
        or not (options.no_teacher or options.from_scratch),
        teacher_weights=_stored_path(options.teacher_weights) if options.teacher_weights else None,
        practice=options.practice,
        started_at=datetime.now(UTC),
    )
    layout = read_layout(photos, settings.task)
    # Before the long work, so that a failed download costs nothing.
    teacher, model = _teacher(settings), _starting_model(settings)
    run = create_run(settings, out)
    try:
        with _lock(run):
            _prepare(run, layout, teacher)
            _train(run, model)
    except UnfitPhotosError:
        # The folder was new or empty, and the same --out should work once the photos are mended.
        shutil.rmtree(run.path)
        raise
    return run


def resume_run(photos: Path, task: str, options: Options, out: Path | None = None) -> Run:
    run = Run(out) if out else newest_run(task_name(task), finished=False)
    _require_same_request(run, photos, task, options)
    with _lock(run):
        if run.is_finished:
            note(f"{run.path} is already finished")
            return run
        if not run.split_file.exists():
            _prepare(run, read_layout(photos, run.settings.task), _teacher(run.settings))
        _train(run, _starting_model(run.settings))
    return run


def _prepare(run: Run, layout: Layout, teacher: VisionTransformer | None) -> None:
    """All that is done once for each photo: decoding, the audit, the split and the lesson."""
    settings, store = run.settings, _all_pixels(run)
    run.work_folder.mkdir(exist_ok=True)
    audit = audit_photos(
        layout,
        lambda slot, photo: store.write(slot, frame(photo, settings.input_size, settings.task.fit)),
    )
    try:
        samples = split_samples(audit.samples, audit.labels, settings.seed)
        audit = audit.model_copy(update={"samples": samples})
    finally:
        print_audit(audit, console)
    if teacher:
        slots = [sample.slot for sample in samples if sample.part == "train"]
        write_lessons(teacher, store, slots, _lessons(run))
    write_record(run.split_file, audit)


def _train(run: Run, model: Classifier) -> None:
    settings, store = run.settings, _all_pixels(run)
    fitter = Fitter(
        model,
        model_spec(settings.model).recipe,
        store,
        _lessons(run) if settings.uses_teacher else None,
        run.audit.samples,
        fit=settings.task.fit,
        epochs=settings.epochs,
        seed=settings.seed,
    )
    history, kept_epoch = fitter.run(run.work_folder / "checkpoint.safetensors")
    finish_run(run, model, store, history, kept_epoch)
    shutil.rmtree(run.work_folder)


def _starting_model(settings: Settings) -> Classifier:
    spec, label_count = model_spec(settings.model), len(settings.task.labels)
    torch.manual_seed(settings.seed)
    if settings.from_scratch:
        return spec.build(label_count, None)
    ways_out = "--weights FILE, or pass --from-scratch and expect a much weaker model"
    return build_pretrained(
        partial(spec.build, label_count), spec.pretrained, settings.weights, ways_out
    )


def _teacher(settings: Settings) -> VisionTransformer | None:
    if not settings.uses_teacher:
        return None
    ways_out = "--teacher-weights FILE, or pass --no-teacher and expect a weaker model"
    build = partial(build_teacher, input_size=settings.input_size)
    return build_pretrained(build, TEACHER, settings.teacher_weights, ways_out)


def _require_same_request(run: Run, photos: Path, task: str, options: Options) -> None:
    settings = run.settings
    asked_and_stored = {
        "PHOTOS": (_stored_path(photos), settings.photos),
        "--task": (name_key(task_name(task)), name_key(settings.task.name)),
        "--model": (options.model and options.model.lower(), settings.model),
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


@contextmanager
def _lock(run: Run) -> Iterator[None]:
    try:
        with FileLock(run.path / ".lock", timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"{run.path}: another process is training this run") from error


def _all_pixels(run: Run) -> Store:
    return pixel_store(run.work_folder / "photos.rgb", run.settings.input_size)


def _lessons(run: Run) -> Store:
    return lesson_store(run.work_folder / "lessons.f16")


def _stored_path(path: Path) -> str:
    return printable(str(path.resolve()))
