"""All that a run does once for each photo: decoding, the audit, the teacher's pass, the split."""

from functools import partial
from pathlib import Path

from cutlens_core.base_model import parse_record
from cutlens_core.photos.decode import Photo
from cutlens_core.photos.preprocessing import preprocess
from cutlens_core.progress import console, note
from cutlens_training.dataset.audit import Audit, audit_photos
from cutlens_training.dataset.inherited_split import earlier_examples, inherit_split
from cutlens_training.dataset.layout import Layout
from cutlens_training.dataset.split import Example, in_part, split_examples
from cutlens_training.dataset.summary import print_audit
from cutlens_training.fitting.cross_validation import Seen, TeacherVerdicts, out_of_fold
from cutlens_training.fitting.distillation import teacher_feature_store, write_teacher_features
from cutlens_training.fitting.held_out import others_to_learn
from cutlens_training.fitting.teacher import Teacher
from cutlens_training.following import keep_starting_weights, weights_to_start_from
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
        examples = _follow(run, audit, teacher) if settings.after else _split(run, audit, teacher)
        audit = audit.model_copy(update={"examples": examples, "val_is_cut": is_cut})
    finally:
        print_audit(audit, console)
    files = run.all_pixels.path, teacher_feature_store(run.work_folder).path
    record_preparation(run, layout, audit.unreadable, *files)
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
    verdicts = _ask_teacher(run, audit, examples, teacher, keeps_features=True)
    return split_examples(examples, audit.labels, seed, verdicts.by_slot)


def _follow(run: Run, audit: Audit, teacher: Teacher | None) -> list[Example]:
    parent = Run(Path(run.settings.after or ""))
    examples = inherit_split(audit, parent.audit, run.settings.seed)
    earlier = earlier_examples(examples, parent.audit)
    new = len(examples) - len(earlier)
    note(f"Following {parent.path}: {len(earlier)} photos stay in their parts, and {new} are new")
    if source := weights_to_start_from(parent):
        same = (
            e.slot
            for e in examples
            if e.slot in earlier
            and parent.audit.labels[earlier[e.slot].label] == audit.labels[e.label]
        )
        keep_starting_weights(run, parent, source, set(same))
    if teacher and run.settings.uses_teacher:
        free = [e.model_copy(update={"part": "train"}) if e.part == "val" else e for e in examples]
        learnt = examples if in_part(audit.examples, "val") else free
        _ask_teacher(run, audit, learnt, teacher, keeps_features=not source)
    return examples


def _ask_teacher(
    run: Run, audit: Audit, examples: list[Example], teacher: Teacher, *, keeps_features: bool
) -> TeacherVerdicts:
    """`keeps_features` is for distillation, and costs a pass over every photo."""
    labelled = in_part(examples, "train", "val")
    everything = [*labelled, *others_to_learn(audit)]
    slots, store = [example.slot for example in everything], teacher_feature_store(run.work_folder)
    if keeps_features:
        pooled = write_teacher_features(teacher, run.all_pixels, slots, store)
    else:
        pooled = teacher.pooled(run.all_pixels.each(slots), len(slots))
    seen = Seen(everything, pooled)
    training = seen.where([example.part != "val" for example in everything])
    asked = Seen(labelled, seen.pooled[: len(labelled)])
    [held_out] = out_of_fold(teacher.model, training, seen.where([]), [asked], run.settings.seed)
    write_record(run.work_folder / _TEACHER_VERDICTS, verdicts := TeacherVerdicts.of(held_out))
    return verdicts
