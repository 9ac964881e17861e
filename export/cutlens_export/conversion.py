"""What every format provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cutlens_core.bundle.manifest import Infer, Metadata
from cutlens_export.deployment import Deployment

METADATA_KEY = "cutlens"


class Converted(NamedTuple):
    infer: Infer | None  # None where the format's runtime doesn't exist.
    save: Callable[[Path, Metadata], None]


class Opened(NamedTuple):
    metadata: str  # JSON.
    infer: Infer | None


@dataclass(frozen=True, kw_only=True)
class Format:
    suffix: str
    # For each precision that can be asked for, those to try, in order.
    precisions: Mapping[str, tuple[str, ...]]
    # A CheckFailedError's message continues "it ...".
    convert: Callable[[Deployment, str], Converted]
    # With the format's own runtime alone.
    open: Callable[[Path], Opened]
    is_folder: bool = False
    # Else a name with no ending is a folder to write into, and another ending a mistake.
    takes_any_name: bool = False


def output_names(metadata: str) -> list[str]:
    return [output.name for output in Metadata.model_validate_json(metadata).outputs]
