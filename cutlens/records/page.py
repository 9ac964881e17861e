"""The office's page, and one record's sheet."""

import io
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from cutlens.records import words
from cutlens.records.merging import Merged
from cutlens.records.tallies import Tallies, model_name
from cutlens_core.errors import InputError
from cutlens_core.pages import write_page
from cutlens_core.photos.decode import decode_stream
from cutlens_core.photos.encode import thumbnail_uri
from cutlens_core.progress import note

_MOST_PICTURED, _PHOTO_SIDE = 2000, 560


def write_overview(
    path: Path, records: list[Merged], tallies: Tallies, reruns: Mapping[str, str]
) -> None:
    shown = [e for e in records if e.is_not_as_sold or reruns.get(e.record.id) == "differs"]
    stalls: dict[str, dict[date, list[Merged]]] = defaultdict(lambda: defaultdict(list))
    for each in reversed(shown):
        stalls[each.record.stall.strip()][each.record.time.date()].append(each)
    _write(path, shown[-_MOST_PICTURED:], reruns, records=records, tallies=tallies, stalls=stalls)


def write_sheet(path: Path, merged: Merged, reruns: Mapping[str, str]) -> None:
    _write(path, [merged], reruns, only=merged)


def _write(path: Path, pictured: list[Merged], reruns: Mapping[str, str], **values: object) -> None:
    ids = {each.record.id for each in pictured}

    def picture(merged: Merged) -> str | None:
        data = merged.picture("photo") if merged.record.id in ids else None
        try:
            name = f"The photo of record {merged.record.id}"
            photo = decode_stream(io.BytesIO(data), name, _PHOTO_SIDE) if data else None
        except InputError as error:
            note(str(error))
            return None
        return thumbnail_uri(photo, _PHOTO_SIDE) if photo else None

    functions = {"words": words, "picture": picture, "model_name": model_name}
    write_page(path, __package__, "records.html.jinja", reruns=reruns, **functions, **values)
