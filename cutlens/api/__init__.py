"""What `import cutlens` offers."""

from os import PathLike
from pathlib import Path

PathName = str | PathLike[str]


def optional_path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
