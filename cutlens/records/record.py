"""A pack's records. docs/pack.md is the format's reference."""

from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AwareDatetime, BeforeValidator, Field, model_validator

from cutlens_core.base_model import Record
from cutlens_core.bundle.manifest import CheckRule, TaskNames, require_rising_sizes
from cutlens_core.tasks import MAX_LABELS
from cutlens_core.verdicts.verdict import Check, Evidence, Outcome, Verdict, checks_by_label_alone

PACK_FORMAT: Final = 1
# The correction for goods that have none of the task's labels.
OTHER = "_other"
EDITABLE = ("inspector", "stall", "note", "sold_as", "correction")
DELETED_PHOTO = "deleted_photo"

Picture = Literal["photo", "input"]
PICTURES: dict[Picture, str] = {"photo": "photos/{}.jpg", "input": "inputs/{}.png"}
_Id = Annotated[str, Field(pattern="^[A-Za-z0-9-]{1,64}$")]
_Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_Text = Annotated[str, Field(max_length=10_000), BeforeValidator(lambda text: text or "")]
_Share = Annotated[float, Field(ge=0, le=1.001)]


class Phone(Record):
    id: _Text
    model: _Text


class PackFacts(Record):
    format_version: Literal[1]
    phone: Phone
    written: AwareDatetime
    records_sha256: str | None = None


class StoredVerdict(Record):
    outcome: Outcome
    reason: _Text | None = None
    label: str | None
    confidence: _Share
    probabilities: dict[str, _Share] = Field(min_length=2, max_length=MAX_LABELS)
    # Older records have neither.
    checks: dict[str, Check] | None = None
    evidence: Evidence | None = None

    @model_validator(mode="after")
    def _label_is_the_likeliest(self) -> Self:
        top = max(self.probabilities.values()) if self.outcome == "recognised" else None
        if top != (None if self.label is None else self.probabilities.get(self.label, -1)):
            raise ValueError("its label doesn't follow from its outcome and probabilities")
        names, checks = self.probabilities.keys(), self.verdict.checks
        matched = [name for name, check in checks.items() if check == "match"]
        if checks.keys() != names or matched != [*filter(None, [self.label])]:
            raise ValueError("its checks don't follow from its label")
        if self.evidence and self.evidence.support.keys() != names:
            raise ValueError("its evidence is for other labels")
        return self

    @property
    def verdict(self) -> Verdict:
        checks = self.checks or checks_by_label_alone(self.label, self.probabilities)
        own = self.label, self.confidence, self.probabilities, checks, self.evidence
        return Verdict(self.outcome, self.reason or None, *own)


class Change(Record):
    time: AwareDatetime
    field: _Text
    before: Any = Field(default=None, validation_alias="from", serialization_alias="from")
    to: Any = None
    verdict: StoredVerdict | None = None  # A deleted photo's.

    @property
    def order(self) -> tuple[datetime, str, str, str]:
        return self.time, self.field, str(self.to or ""), str(self.before or "")


class Checksums(Record):
    photo: _Sha256 | None = None
    input: _Sha256 | None = None
    original: _Sha256 | None = None


class Inspection(StoredVerdict):
    """One record."""

    id: _Id
    time: AwareDatetime
    phone: _Text
    inspector: _Text = ""
    stall: _Text = ""
    note: _Text = ""
    task: _Text
    model: _Text
    sample: _Id | None = None
    sold_as: str | None = None
    correction: str | None = None
    sha256: Checksums
    changes: list[Change] = Field(default_factory=list)
    task_names: TaskNames | None = None
    labels: list[TaskNames] = Field(default_factory=list)
    check_rules: list[CheckRule] = Field(default_factory=list)  # Its model's, for its sample.
    practice: bool = False
    model_id: _Text | None = None
    model_date: AwareDatetime | None = None

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        require_rising_sizes(self.check_rules)
        for field, extra in {"sold_as": None, "correction": OTHER}.items():
            if getattr(self, field) not in (None, extra, *self.probabilities):
                raise ValueError(f"its {field} is not one of its labels")
        for field, value in latest_values(self.changes).items():
            if (value or None) != (getattr(self, field) or None):
                raise ValueError(f"its {field} is not what its last change made it")
        return self

    @property
    def sample_id(self) -> str:
        return self.sample or self.id

    @cached_property
    def names(self) -> dict[str, TaskNames]:
        """Of each label."""
        plain = {name: TaskNames(name=name, en=name, zh=name) for name in self.probabilities}
        return plain | {label.name: label for label in self.labels if label.name in plain}


def latest_values(changes: list[Change]) -> dict[str, Any]:
    in_order = sorted(changes, key=lambda change: change.order)
    return {change.field: change.to for change in in_order if change.field in EDITABLE}
