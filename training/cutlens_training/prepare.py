"""All that a run does once for each photo: decoding, the audit, the teacher's pass, the split."""

from functools import partial

from cutlens_core.photos.decode import Photo
from cutlens_core.photos.preprocessing import preprocess
from cutlens_core.progress import console
from cutlens_core.records import parse_record
from cutlens_training.dataset.audit import Audit, audit_photos
from cutlens_training.dataset.layout import Layout
from cutlens_training.dataset.split import Example, in_part, split_examples
from cutlens_training.dataset.summary import print_audit
from cutlens_training.fitting.cross_validation import Seen, TeacherVerdicts, out_of_fold
from cutlens_training.fitting.distillation import teacher_feature_store, write_teacher_features
from cutlens_training.fitting.held_out import others_to_learn
from cutlens_training.fitting.teacher import Teacher
from cutlens_training.resuming import record_preparation
from cutlens_training.runs import Run, write_record

_TEACHER_VERDICTS = "teacher.json"


def prepare_run(run: Run, layout: Layout, teacher: Teacher | None) -> None:
    settings, fit = run.settings, run.settings.task.fit
    run.work_folder.mkdir(exist_ok=True)

    def keep(slot: int, photo: Photo) -> None:
        run.all_pixels.write(slot, preprocess(photo, settings.input_size, fit))

    audit = audit_photos(layout, keep, partial(teacher.describe, fit) if teacher else None)
    try:
        is_cut = not in_part(audit.examples, "val")
        examples = _split(run, audit, teacher)
        audit = audit.model_copy(update={"examples": examples, "val_is_cut": is_cut})
    finally:
        print_audit(audit, console)
    lessons = teacher_feature_store(run.work_folder)
    record_preparation(run, layout, audit.unreadable, run.all_pixels.path, lessons.path)
    write_record(run.split_file, audit)


def teacher_verdicts(run: Run) -> TeacherVerdicts | None:
    path = run.work_folder / _TEACHER_VERDICTS
    return parse_record(TeacherVerdicts, path.read_bytes(), str(path)) if path.exists() else None


def _split(run: Run, audit: Audit, teacher: Teacher | None) -> list[Example]:
    """`market` needs no cut of its own. Another model's is as hard as the photos are in all."""
    seed = run.settings.seed
    examples = split_examples(audit.examples, audit.labels, seed)
    if teacher is None:
        return examples
    if not in_part(audit.examples, "val"):
        examples = [
            e.model_copy(update={"part": "train"}) if e.part == "val" else e for e in examples
        ]
    if not run.settings.uses_teacher:
        return examples
    labelled = in_part(examples, "train", "val")
    everything = [*labelled, *others_to_learn(audit)]
    slots, store = [example.slot for example in everything], teacher_feature_store(run.work_folder)
    seen = Seen(everything, write_teacher_features(teacher, run.all_pixels, slots, store))
    training = seen.where([example.part != "val" for example in everything])
    asked = Seen(labelled, seen.pooled[: len(labelled)])
    [held_out] = out_of_fold(teacher.model, training, seen.where([]), [asked], seed)
    verdicts = TeacherVerdicts.of(held_out)
    write_record(run.work_folder / _TEACHER_VERDICTS, verdicts)
    return split_examples(examples, audit.labels, seed, verdicts.by_slot)
