"""Counts of records: in all, and by phone and by model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cutlens.records.merging import History, Merged
from cutlens.records.record import Inspection
from cutlens_core.base_model import Record


class Tally(Record):
    records: int
    answered: int
    mismatches: int
    corrected: int  # With any correction, even one that confirms the answer.
    overruled: int
    mismatches_overruled: int


class Tallies(NamedTuple):
    total: Tally
    by_phone: dict[str, Tally]
    by_model: dict[str, Tally]


def tally(records: Sequence[Merged]) -> Tally:
    return Tally(
        records=len(records),
        answered=sum(each.conclusion.label is not None for each in records),
        mismatches=sum(each.check == "mismatch" for each in records),
        corrected=sum(each.record.correction is not None for each in records),
        overruled=sum(each.is_overruled for each in records),
        mismatches_overruled=sum(each.is_cleared for each in records),
    )


def tallies_of(history: History) -> Tallies:
    def by(name: Callable[[Inspection], str]) -> dict[str, Tally]:
        sets: dict[str, list[Merged]] = defaultdict(list)
        for each in history.records:
            sets[name(each.record)].append(each)
        return {key: tally(sets[key]) for key in sorted(sets)}

    def phone(record: Inspection) -> str:
        return f"{history.phone_models.get(record.phone, '')} {record.phone}".strip()

    return Tallies(tally(history.records), by(phone), by(model_name))


def model_name(record: Inspection) -> str:
    date = f" ({record.model_date:%Y-%m-%d})" if record.model_date else ""
    return f"{record.task} {record.model_id or record.model[:12]}{date}"
