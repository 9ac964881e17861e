"""A run's checksums. JSON shows its own damage, but zeroed pixels or weights read without fault."""

from pathlib import Path

from pydantic import Field

from cutlens_core.base_model import Record
from cutlens_core.errors import InputError
from cutlens_core.files import sha256_of


class Checksums(Record):
    # By file name. Runs before format 3 have none.
    sha256: dict[str, str] = Field(default_factory=dict)

    def require_intact(self, path: Path) -> Path:
        if not path.is_file():
            raise InputError(f"{path}: is missing from its run")
        if path.name in self.sha256 and sha256_of(path) != self.sha256[path.name]:
            raise InputError(
                f"{path}: is damaged (its checksum is wrong); restore it, or train again"
            )
        return path


def checksums_of(*paths: Path) -> dict[str, str]:
    return {path.name: sha256_of(path) for path in paths if path.exists()}
