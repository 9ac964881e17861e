"""The office's spreadsheet."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from cutlens.records.merging import Merged
from cutlens.records.tallies import Tallies, model_name
from cutlens.records.words import both, goods, headline
from cutlens_core.text import printable

Row = Mapping[str, object]
_WIDTH = 21


def write_workbook(
    path: Path, records: list[Merged], tallies: Tallies, reruns: Mapping[str, str]
) -> None:
    book = Workbook(write_only=True)
    _add_sheet(book, "records", (_row(each, reruns.get(each.record.id)) for each in records))
    _add_sheet(book, "changes", _changes(records))
    for by, counts in {"phone": tallies.by_phone, "model": tallies.by_model}.items():
        _add_sheet(book, by, ({by: name, **dict(tally)} for name, tally in counts.items()))
    book.save(path)


def _row(merged: Merged, rerun: str | None) -> Row:
    record = merged.record
    return {
        **_when(record.time),
        "stall": record.stall,
        "inspector": record.inspector,
        "task": record.task,
        "outcome": both(record.outcome),
        "reason": both(record.reason),
        "label": goods(record, record.label),
        "confidence": round(record.confidence, 4) if record.label else None,
        "sold_as": goods(record, record.sold_as),
        "check": both(merged.check),
        "correction": goods(record, record.correction),
        "note": record.note,
        "sample_photos": merged.sample_size,
        "sample_verdict": headline(record, merged.conclusion) if merged.sample_size > 1 else None,
        "rerun": both(rerun),
        "practice": record.practice,
        "model": model_name(record),
        "phone": record.phone,
        "id": record.id,
        "sample": record.sample_id,
        "pack": merged.first_pack.path.name,
        "model_sha256": record.model,
        **{f"{kind}_sha256": checksum for kind, checksum in record.sha256},
    }


def _changes(records: list[Merged]) -> Iterator[Row]:
    for record in (each.record for each in records):
        for change in record.changes:
            values = {"from": str(change.before or ""), "to": str(change.to or "")}
            yield {"id": record.id, **_when(change.time), "field": both(change.field), **values}


def _when(time: datetime) -> Row:
    """A spreadsheet's times have no zone."""
    return {"time": time.replace(tzinfo=None, microsecond=0), "time_zone": f"UTC{time:%z}"}


def _add_sheet(book: Workbook, title: str, rows: Iterable[Row]) -> None:
    sheet = book.create_sheet(both(title))
    sheet.freeze_panes = "A2"

    def cell(value: object, is_heading: bool = False) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        # Or the library would store "=1" as a formula, and "#N/A" as an error.
        text = WriteOnlyCell(sheet, printable(value))
        text.data_type = "s"
        if is_heading:
            text.font = Font(bold=True)
        return text

    for number, row in enumerate(rows):
        if not number:
            for column in range(len(row)):
                sheet.column_dimensions[get_column_letter(column + 1)].width = _WIDTH
            sheet.append([cell(both(key), is_heading=True) for key in row])
        sheet.append([*map(cell, row.values())])
