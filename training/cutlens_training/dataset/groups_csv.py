"""Reading groups.csv as spreadsheets and browsers save it, and name it."""

import csv
import io
import itertools
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cutlens_core.errors import InputError, some_of
from cutlens_core.text import folded, read_user_text, require_size

GROUPS_FILE = "groups.csv"
# Such as groups.csv.csv, groups (1).csv and Copy of groups.xlsx.
_GROUPS_FILE_NAME = re.compile(
    r"(?!\.).*((?<![a-z])groups?(?![a-z])|分组).*\.(csv|tsv|xls[xm]?|ods|numbers)(\.txt)?"
    r"|groups[\W\d]*(\.txt)?"
)
_MAX_BYTES, _MAX_UNPACKED_BYTES, _MAX_ROWS = 50_000_000, 300_000_000, 1_048_576
_HEADER_WITHIN_ROWS = 50
_PHOTO_HEADINGS = ("photo", "image", "file", "filename", "file name", "path", "照片", "文件名")
_GROUP_HEADINGS = ("group", "piece", "组", "分组")

PathKey = tuple[str, ...]
Rows = Iterator[tuple[int, list[str]]]  # Each with its line's number.


def groups_files(paths: list[Path], photos: list[Path]) -> dict[Path, list[Path]]:
    """Those with photos below them, by folder, the outermost first."""
    folders = {above for own in {photo.parent for photo in photos} for above in (own, *own.parents)}
    found: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(paths, key=lambda each: len(each.parts)):
        is_named_so = _GROUPS_FILE_NAME.fullmatch(folded(path.name))
        if is_named_so and path.parent in folders and not path.is_dir():
            found[path.parent].append(path)
    return found


def read_groups_of_folder(files: list[Path], photos: list[Path]) -> dict[Path, str]:
    """For those of the photos that are below the files' folder."""
    above = files[0].parent.parts
    own = [photo for photo in photos if photo.parts[: len(above)] == above]
    try:
        first, *rest = (read_groups(file, own) for file in files)
        if any(each != first for each in rest):
            raise InputError("they differ")
    except InputError as error:
        if len(files) == 1:
            raise
        raise InputError(
            f"{files[0].parent}: has {' and '.join(file.name for file in files)}; keep only the "
            f"one that you mean ({error})"
        ) from error
    return first


def read_groups(file: Path, photos: list[Path]) -> dict[Path, str]:
    """The group of every photo. Rows for photos that are gone are passed over."""
    finder = _PhotoFinder(file.parent, photos)
    groups: dict[Path, str] = {}
    for line, name, group in _rows(file):
        found = finder.find(name) if name and group else []
        if len(found) > 1:
            raise InputError(
                f"{file}, line {line}: '{name}' could be any of "
                f"{some_of([finder.name(photo) for photo in found])}; give its folder too"
            )
        if found and groups.setdefault(found[0], folded(group)) != folded(group):
            raise InputError(
                f"{file}, line {line}: '{name}' is in group '{group}' here "
                f"and in '{groups[found[0]]}' above"
            )
    if missing := [finder.name(photo) for photo in photos if photo not in groups]:
        encoding = "" if "".join(missing).isascii() else ", and save it as UTF-8"
        raise InputError(
            f"{file}: gives no group for {some_of(missing)}; add a row for each photo{encoding}"
        )
    return groups


class _PhotoFinder:
    """Finds a photo by its path from the folder, a longer path, or the end of its path."""

    def __init__(self, folder: Path, photos: list[Path]) -> None:
        self._folder = folder
        self._by_path: dict[PathKey, list[Path]] = defaultdict(list)
        self._by_ending: dict[PathKey, list[Path]] = defaultdict(list)
        for photo in photos:
            key = _path_key(self.name(photo))
            self._by_path[key].append(photo)
            for ending in _endings(key):
                self._by_ending[ending].append(photo)

    def name(self, photo: Path) -> str:
        return photo.relative_to(self._folder).as_posix()

    def find(self, name: str) -> list[Path]:
        key = _path_key(name)
        whole = (self._by_path[ending] for ending in _endings(key) if ending in self._by_path)
        found = next(whole, None) or self._by_ending.get(key, [])
        # Names that differ only in letter case can both exist.
        return [photo for photo in found if self.name(photo) == name] or found


def _endings(key: PathKey) -> Iterator[PathKey]:
    return (key[start:] for start in range(len(key)))


def _path_key(name: str) -> PathKey:
    return tuple(
        part for part in folded(name).replace("\\", "/").split("/") if part not in ("", ".")
    )


def _rows(file: Path) -> Iterator[tuple[int, str, str]]:
    suffix = file.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{file}: can't be read; save it as CSV or .xlsx")
    for rows in _sheets(file) if suffix in (".xlsx", ".xlsm") else _by_each_separator(file):
        headers = (_columns(row) for _, row in itertools.islice(rows, _HEADER_WITHIN_ROWS))
        if columns := next(filter(None, headers), None):
            for line, row in rows:
                name, group = (row[at].strip() if at < len(row) else "" for at in columns)
                yield line, name, group
            return
    raise InputError(f"{file}: has no header row with the columns 'photo' and 'group'")


def _by_each_separator(file: Path) -> Iterator[Rows]:
    def rows(separator: str) -> Rows:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            yield from ((reader.line_num, row) for row in reader)
        except csv.Error as error:
            raise InputError(f"{file}, line {reader.line_num}: {error}") from error

    text = read_user_text(file, _MAX_BYTES)
    return map(rows, ",;\t|")


def _sheets(file: Path) -> Iterator[Rows]:
    # Only workbooks wait for it to load.
    from openpyxl import load_workbook

    require_size(file, _MAX_BYTES)
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {_MAX_UNPACKED_BYTES // 10**6} MB")
        book = load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        for sheet in book.worksheets:
            # Some programs state a sheet's size wrongly.
            sheet.reset_dimensions()
            rows = itertools.islice(sheet.iter_rows(values_only=True), _MAX_ROWS)
            yield enumerate([["" if c is None else str(c) for c in row] for row in rows], 1)
    except Exception as error:  # The zip's, the XML parser's and the library's own.
        raise InputError(f"{file}: can't be read as a workbook ({error})") from error


def _columns(row: list[str]) -> tuple[int, int] | None:
    cells = [folded(cell) for cell in row]
    photo, group = (
        next((cells.index(heading) for heading in headings if heading in cells), None)
        for headings in (_PHOTO_HEADINGS, _GROUP_HEADINGS)
    )
    return None if photo is None or group is None else (photo, group)
