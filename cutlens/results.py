"""Verdicts as the JSON objects and spreadsheet rows that `predict` and `serve` give."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cutlens_export.manifest import Contract
from cutlens_export.sample import judge_sample
from cutlens_export.verdict import Verdict
from cutlens_training.errors import InputError
from cutlens_training.text import printable

Fields = dict[str, Any]

# Without this mark, Excel reads the file in the system's code page and garbles Chinese.
BYTE_ORDER_MARK = "\ufeff"
# What Excel would run as a formula, or turn into a date or another number.
_NOT_LEFT_AS_TEXT = re.compile(
    r"\s*([=+\-@\uff1d\uff0b\uff0d\uff20].*|(0\d+|\d{12,}|\d+([-/:Ee]\d+)+)\s*)", re.DOTALL
)


def fields_of(photo: str, answer: Verdict | InputError) -> Fields:
    if isinstance(answer, Verdict):
        return {"photo": photo, **dataclasses.asdict(answer)}
    return {
        "photo": photo,
        "outcome": "error",
        "reason": str(answer),
        "label": None,
        "confidence": None,
        "probabilities": {},
    }


def sample_fields(answers: Sequence[Verdict | InputError], photos: list[Fields]) -> Fields:
    """A sample with an unreadable photo has no verdict: that photo might have disagreed."""
    verdicts = [answer for answer in answers if isinstance(answer, Verdict)]
    errors = [answer for answer in answers if isinstance(answer, InputError)]
    joint = fields_of(photos[0]["photo"], errors[0] if errors else judge_sample(verdicts))
    return {"disagree": False} | joint | {"photos": photos}


class Sheet:
    """CSV for Excel, a line at a time."""

    def __init__(self, contract: Contract, *, trays: bool) -> None:
        self._chinese = {label.name: label.zh for label in contract.labels}
        self._trays = trays

    def header(self) -> str:
        own = ("count", "unanswered", "unsound share by count", "95% from", "95% to")
        kind = "count" if self._trays else "probability"
        common = ("photo", "outcome", "reason", "label", "label (Chinese)", "confidence")
        by_label = (f"{kind}: {label}" for label in self._chinese)
        return BYTE_ORDER_MARK + _line([*common, *(own if self._trays else ()), *by_label])

    def wrote(self, start: bytes) -> bool:
        """Whether a file that starts so is an earlier result, or empty."""
        return not start or start.startswith(self.header().encode()[:30])

    def lines(self, fields: Fields) -> Iterator[str]:
        """For a sample: each photo, then the joint verdict."""
        if "photos" in fields:
            for photo in fields["photos"]:
                yield from self.lines(photo)
            fields = fields | {"photo": f"sample of {len(fields['photos'])} photos"}
        cells = [fields[key] for key in ("photo", "outcome", "reason", "label")]
        cells += [self._chinese.get(fields["label"]), fields["confidence"]]
        if self._trays:
            unsound = fields.get("unsound") or {"share": None, "interval": (None, None)}
            cells += [fields.get("count"), fields.get("unanswered")]
            cells += [unsound["share"], *unsound["interval"]]
        by_label = fields.get("counts" if self._trays else "probabilities", {})
        yield _line([*cells, *map(by_label.get, self._chinese)])


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, cells))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if _NOT_LEFT_AS_TEXT.fullmatch(value) else "") + printable(value)
    return round(value, 4) if isinstance(value, float) else value
