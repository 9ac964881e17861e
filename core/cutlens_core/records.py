"""The base of everything that is stored as JSON, and reading it back with clear errors."""

import json
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from cutlens_core.errors import InputError


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True
    )


AnyRecord = TypeVar("AnyRecord", bound=Record)


def validate_record(kind: type[AnyRecord], fields: object, source: str) -> AnyRecord:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{source}: {first_fault(error)}") from error


def first_fault(error: ValidationError, depth: int | None = None) -> str:
    first = error.errors()[0]
    where = "".join(f"{part}: " for part in first["loc"][:depth])
    return where + first["msg"].removeprefix("Value error, ")


def parse_record(
    kind: type[AnyRecord], data: bytes, source: str, newest_format: int | None = None
) -> AnyRecord:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: is damaged (not valid JSON)") from error
    # The version comes first: a newer format may differ in any other field.
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if newest_format is not None and isinstance(version, int) and version > newest_format:
        raise InputError(
            f"{source}: has format version {version}, newer than this Cutlens reads "
            f"({newest_format}); upgrade Cutlens"
        )
    return validate_record(kind, fields, f"{source}: is damaged")
