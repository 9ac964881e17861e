"""Many packs' records as one history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from cutlens.records.pack import Pack
from cutlens.records.record import (
    DELETED_PHOTO,
    EDITABLE,
    PICTURES,
    Inspection,
    Picture,
    latest_values,
)
from cutlens_core.base_model import validate_record
from cutlens_core.errors import InputError
from cutlens_core.progress import track
from cutlens_core.verdicts.sample import judge_sample
from cutlens_core.verdicts.verdict import Verdict

Check = Literal["match", "mismatch", "cannot_tell"]
_AS_KEY: dict[str, Check] = {"match": "match", "mismatch": "mismatch", "cannot tell": "cannot_tell"}
_FIXED = (
    *("time", "phone", "task", "model", "sample_id", "outcome", "label", "probabilities"),
    *("checks", "evidence", "check_rules"),
)


@dataclass
class Merged:
    record: Inspection
    first_pack: Pack
    conclusion: Verdict  # What counts: the photo's own verdict, or its sample's.
    sample_size: int = 1
    holders: dict[Picture, Pack] = field(default_factory=dict)

    def picture(self, kind: Picture) -> bytes | None:
        return self.holders[kind].picture(self.record, kind) if kind in self.holders else None

    @property
    def check(self) -> Check | None:
        if self.record.sold_as is None:
            return None
        return _AS_KEY[self.conclusion.checks[self.record.sold_as]]

    @property
    def is_overruled(self) -> bool:
        label, correction = self.conclusion.label, self.record.correction
        return None not in (label, correction) and label != correction

    @property
    def is_cleared(self) -> bool:
        """A mismatch whose goods the inspector found to be as sold."""
        return self.check == "mismatch" and self.record.correction == self.record.sold_as

    @property
    def is_not_as_sold(self) -> bool:
        """By the model or by the inspector."""
        sold_as, correction = self.record.sold_as, self.record.correction
        return self.check == "mismatch" or (bool(sold_as) and correction not in (None, sold_as))


@dataclass(frozen=True)
class History:
    records: list[Merged]  # Oldest first.
    repeats: int
    phone_models: dict[str, str]


def merge_packs(packs: Sequence[Pack]) -> History:
    """Refuses if any pack is bad, and names each."""
    merged: dict[str, Merged] = {}
    faults, phones, seen = [], {}, 0
    for pack in track(packs, "Checking packs"):
        try:
            phone = pack.facts().phone
            phones[phone.id] = phone.model
            for record in pack.records():
                seen += 1
                if known := merged.get(record.id):
                    known.record = _merge(known, record, pack)
                else:
                    known = merged[record.id] = Merged(record, pack, record.verdict)
                known.holders |= {kind: pack for kind in PICTURES if getattr(record.sha256, kind)}
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError(
            "\n".join([*faults, "No pack was used. Ask for those again, or move them."])
        )
    records = sorted(merged.values(), key=lambda each: (each.record.time, each.record.id))
    samples: dict[str, list[Merged]] = defaultdict(list)
    for each in records:
        samples[each.record.sample_id].append(each)
    for sample in samples.values():
        _conclude(sample)
    return History(records, seen - len(records), phones)


def _merge(known: Merged, new: Inspection, pack: Pack) -> Inspection:
    """Both logs, and the latest change wins."""
    old, where = known.record, f"{pack.path}: record {new.id}"
    log = {change.order: change for change in (*new.changes, *old.changes)}
    changes = [log[order] for order in sorted(log)]
    latest = latest_values(changes)
    sums = {kind: own or getattr(new.sha256, kind) for kind, own in old.sha256}
    unlogged = (name for name in EDITABLE if name not in latest)
    differing = [name for name in (*_FIXED, *unlogged) if getattr(old, name) != getattr(new, name)]
    differing += [kind for kind, own in new.sha256 if own not in (None, sums[kind])]
    if differing:
        raise InputError(
            f"{where} has another {differing[0]} in {known.first_pack.path}, and no change "
            "says so; one of the two was edited"
        )
    return validate_record(
        Inspection, dict(old) | latest | {"changes": changes, "sha256": sums}, where
    )


def _conclude(sample: list[Merged]) -> None:
    """A deleted photo's verdict still counts."""
    verdicts = {each.record.id: each.record.verdict for each in sample}
    for change in (change for each in sample for change in each.record.changes):
        if change.field == DELETED_PHOTO and change.verdict:
            verdicts.setdefault(str(change.before), change.verdict.verdict)
    if len({frozenset(verdict.probabilities) for verdict in verdicts.values()}) > 1:
        last = sample[-1]
        raise InputError(
            f"{last.first_pack.path}: is edited (sample {last.record.sample_id} mixes labels)"
        )
    if len(verdicts) > 1:
        conclusion = judge_sample([*verdicts.values()], sample[0].record.check_rules)
        for each in sample:
            each.conclusion, each.sample_size = conclusion, len(verdicts)
