"""Reading a photo folder's layout: parts, labels and stated groups."""

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cutlens_core.errors import InputError, some_of
from cutlens_core.photos.listing import (
    is_photo_name,
    photos_below,
    visible_entries,
    visible_files,
)
from cutlens_core.tasks import Task, declared_task, task_from_folders
from cutlens_core.text import printable
from cutlens_training.dataset.groups_csv import GROUPS_FILE, read_groups

MAX_PHOTOS = 200_000
# Beside the labels: things to refuse. Its photos get the index after the last label's.
OTHER_FOLDER = "_other"

Part = Literal["train", "val", "test"]
PARTS: tuple[Part, ...] = ("train", "val", "test")
_PART_SPELLINGS: dict[str, Part] = {
    **dict.fromkeys(("train", "training", "训练", "训练集"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "验证", "验证集"), "val"),
    **dict.fromkeys(("test", "testing", "测试", "测试集"), "test"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    name: str
    label: int
    part: Part | None
    stated_group: str | None


@dataclass(frozen=True)
class Layout:
    root: Path
    task: Task
    entries: list[Entry]
    other_files: list[str]
    has_groups_file: bool


def task_for(root: Path, name_or_file: str) -> Task:
    if task := declared_task(name_or_file):
        return task
    names = [folder.name for _, folder in _label_folders(root)]
    if len(set(labels := [name for name in names if not _is_other(name)])) < 2:
        only = (labels or names)[0]
        raise InputError(f"{root}: has photos of '{only}' only; give one folder for each label")
    return task_from_folders(name_or_file, labels)


def read_layout(root: Path, task: Task) -> Layout:
    entries: list[Entry] = []
    other_files: list[str] = []
    names = [*task.label_names, OTHER_FOLDER]
    for part, folder in _label_folders(root):
        is_other = _is_other(folder.name) and not any(map(_is_other, task.label_names))
        label = len(task.labels) if is_other else task.label_index(folder.name, folder)
        for path in visible_files(folder):
            name = printable(path.relative_to(root).as_posix())
            if not is_photo_name(path):
                other_files.append(name)
                continue
            inside = path.relative_to(folder).parts
            group = printable(f"{names[label]}/{inside[0]}") if inside[1:] else None
            entries.append(Entry(path, name, label, part, group))
            if len(entries) > MAX_PHOTOS:
                raise InputError(f"{root}: holds more than the limit of {MAX_PHOTOS:,} photos")
    stated = _groups_from_files(root, [e.path for e in entries if e.label < len(task.labels)])
    entries = [
        dataclasses.replace(entry, stated_group=stated.get(entry.path, entry.stated_group))
        for entry in entries
    ]
    return Layout(root, task, entries, other_files, bool(stated))


def part_folders(root: Path) -> list[tuple[Part, Path]]:
    """The ready-made parts, or nothing if `root` holds the labels' folders itself."""
    folders = _folders_with_photos(root)
    parts = [(_PART_SPELLINGS[f.name.lower()], f) for f in folders if _is_part(f)]
    strays = [folder.name for folder in folders if not _is_part(folder)]
    if parts and strays:
        raise InputError(
            f"{root}: mixes ready-made parts ({parts[0][1].name}) with other folders "
            f"({some_of(strays)}); keep one kind"
        )
    return parts


def _is_other(name: str) -> bool:
    return name.strip().lower() == OTHER_FOLDER


def _is_part(folder: Path) -> bool:
    return folder.name.lower() in _PART_SPELLINGS


def _label_folders(root: Path) -> Iterator[tuple[Part | None, Path]]:
    parents: list[tuple[Part | None, Path]] = [*part_folders(root)] or [(None, root)]
    for part, parent in parents:
        folders = _folders_with_photos(parent)
        loose = [p.name for p in visible_entries(parent) if p.is_file() and is_photo_name(p)]
        if loose:
            raise InputError(
                f"{parent}: has photos outside any label's folder ({some_of(loose)}); "
                "put each photo in a folder named after its label"
            )
        if not folders:
            raise InputError(f"{parent}: has no photos; give one folder of photos for each label")
        yield from zip(itertools.repeat(part), folders)


def _folders_with_photos(parent: Path) -> list[Path]:
    if not parent.is_dir():
        raise InputError(f"{parent}: {'is not a folder' if parent.exists() else 'does not exist'}")
    return [p for p in visible_entries(parent) if p.is_dir() and any(photos_below(p))]


def _groups_from_files(root: Path, photos: list[Path]) -> dict[Path, str]:
    stated: dict[Path, str] = {}
    for folder in (root, *(folder for _, folder in part_folders(root))):
        for file in visible_entries(folder):
            if file.name.lower() == GROUPS_FILE:
                stated |= read_groups(file, [p for p in photos if p.is_relative_to(folder)])
    return stated
