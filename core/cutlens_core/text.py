"""Reading and showing text that users typed."""

import re
import unicodedata
from pathlib import Path

from cutlens_core.errors import InputError

# What editors and spreadsheets save on English and Chinese systems. A byte order mark decides, or
# else the first that fits. Most accented Western text also fits GBK, but not its common subset.
_ENCODINGS = ["utf-8", "gb2312", "cp1252", "gb18030"]
_INVISIBLE = re.compile("[\0\u200b-\u200f\u202a-\u202e\ufeff]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def read_user_text(path: Path, max_bytes: int) -> str:
    # Only a user's own file waits for it to load.
    from bs4.dammit import UnicodeDammit

    require_size(path, max_bytes)
    return UnicodeDammit(path.read_bytes(), user_encodings=_ENCODINGS).unicode_markup or ""


def require_size(path: Path, max_bytes: int) -> None:
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path}: is larger than the limit of {max_bytes // 10**6} MB")


def as_utf_8(name: str) -> str:
    """A file's name, whatever the locale. Bytes that are not UTF-8 stay as surrogates."""
    return name.encode(errors="surrogateescape").decode(errors="surrogateescape")


def is_utf_8(name: str) -> bool:
    return not re.search("[\ud800-\udfff]", as_utf_8(name))


def folded(name: str) -> str:
    """Equal for names that differ only in case, width or characters that don't show."""
    plain = unicodedata.normalize("NFKC", as_utf_8(name)).casefold()
    return " ".join(_INVISIBLE.sub("", plain).split())


def printable(text: str) -> str:
    """Spells out what would steer a terminal, or can't be encoded, in a file's name."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
