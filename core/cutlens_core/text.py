"""Reading and showing text that users typed."""

import re
from pathlib import Path

import charset_normalizer

from cutlens_core.errors import InputError

# What editors and spreadsheets save on English and Chinese systems.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def read_user_text(path: Path, max_bytes: int) -> str:
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path}: is larger than the limit of {max_bytes // 10**6} MB")
    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError(f"{path}: is not a text file; save it as UTF-8")
    return str(match)


def printable(text: str) -> str:
    """Spells out what would steer a terminal, or can't be encoded, in a file's name."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
