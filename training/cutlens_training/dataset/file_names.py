"""What file names say about photos that share a source: augmented copies and video frames."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from cutlens_training.dataset.layout import Entry
from cutlens_training.dataset.sequence import TIME_IN_NAME
from cutlens_training.dataset.split import MIN_GROUPS

# Roboflow and Augmentor put the source's name into each copy's, and the source may be absent.
_TOOL_COPY = re.compile(
    r"(?P<roboflow>.+)\.rf\.[0-9a-z]{20,32}|.*?_original_(?P<augmentor>.+)\.\w+_[0-9a-f-]{36}"
)
_WORD = re.compile(r"[^\W_]+")
_COUNTER = re.compile(r"(.*?)(\d+)(\D*)")
_FRAME = re.compile(r"frames?[\W_]*$|帧")
_LEAST_FRAMES = 4


def augmented_copies(entries: Sequence[Entry]) -> dict[int, int]:
    """Map each photo that is named after another of its label to that photo, by index.

    Where a tool's copies have no source in the folder, their first copy stands in for it.
    """
    keys = [(entry.label, entry.path.stem.lower()) for entry in entries]
    counts = Counter(keys)
    index_of = {key: index for index, key in enumerate(keys) if counts[key] == 1}
    sources = {}
    for index, (label, stem) in enumerate(keys):
        if found := _TOOL_COPY.fullmatch(stem):
            sources[index] = index_of.setdefault((label, found[found.lastgroup or 0]), index)
        elif inner := next((name for name in _names_in(stem) if (label, name) in index_of), None):
            sources[index] = index_of[label, inner]
    return sources


def folders_of_copies(entries: Sequence[Entry], sources: dict[int, int]) -> set[Path]:
    """Return the folders that mostly hold copies of several photos, and so are not one piece."""
    sizes = Counter(entry.path.parent for entry in entries)
    copied: dict[Path, list[int]] = defaultdict(list)
    for index, source in sources.items():
        folder = entries[index].path.parent
        if folder != entries[source].path.parent or folder.name == "output":
            copied[folder].append(source)
    return {folder for folder, own in copied.items() if 2 * len(own) > sizes[folder]}


def video_clips(entries: Sequence[Entry], indices: Sequence[int]) -> Iterator[list[int]]:
    """Yield the indices of each video's frames, whose names differ only in a final counter.

    A camera numbers its photos in the same way, so a name must say "frame", or the label must
    have enough such sets to be split by them.
    """
    by_label: dict[int, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index in indices:
        entry, stem = entries[index], entries[index].path.stem.lower()
        if (name := _COUNTER.fullmatch(stem)) is None:
            continue
        time = TIME_IN_NAME.search(stem)
        if not time or time.end() <= name.start(2):
            by_label[entry.label][entry.path.parent, name[1], name[3]].append(index)
    for sets in by_label.values():
        are_clips = sum(len(own) >= _LEAST_FRAMES for own in sets.values()) >= MIN_GROUPS
        for own in sets.values():
            if _is_frame(entries[own[0]]) or (are_clips and len(own) >= _LEAST_FRAMES):
                yield own


def _is_frame(entry: Entry) -> bool:
    """Whether the name itself says that the photo is a video's frame."""
    name = _COUNTER.fullmatch(entry.path.stem.lower())
    return bool(name and _FRAME.search(name[1]))


def _names_in(stem: str) -> Iterator[str]:
    """Yield the runs of words in `stem` that could be a camera's file name, longest first."""
    spans = [word.span() for word in _WORD.finditer(stem)]
    for length in range(len(spans) - 1, 0, -1):
        for (start, _), (_, end) in zip(spans, spans[length - 1 :], strict=False):
            # A bare word or a short number is in too many unrelated names.
            if re.search(r"\d{3}|\D.*\d", name := stem[start:end]):
                yield name
