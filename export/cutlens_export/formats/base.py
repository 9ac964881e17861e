"""What every format provides, and the metadata that each file carries."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from cutlens_export.deployment import Deployment
from cutlens_export.manifest import Agreement, Contract
from cutlens_export.verdict import Outputs
from cutlens_training.photos.framing import Pixels

METADATA_KEY = "cutlens"

# Writes a converted model to a path, with this JSON as its metadata.
Save = Callable[[Path, str], None]


class Metadata(Contract):
    format_version: Literal[1] = 1
    model: str
    precision: str
    agreement: Agreement | None  # None if the file could not be run where it was made.


class Opened(NamedTuple):
    metadata: str
    run: Callable[[Pixels], Outputs] | None  # None where the format's runtime doesn't exist.


@dataclass(frozen=True, kw_only=True)
class Format:
    suffix: str
    # For each precision that can be asked for, those to try, in order.
    precisions: Mapping[str, tuple[str, ...]]
    convert: Callable[[Deployment, Sequence[str]], Iterator[tuple[str, Save]]]
    # With the format's own runtime alone.
    open: Callable[[Path], Opened]
    is_folder: bool = False
