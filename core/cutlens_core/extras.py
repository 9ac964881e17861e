"""Optional parts, whose absence gives the command that installs them."""

from collections.abc import Iterator
from contextlib import contextmanager

from cutlens_core.errors import InputError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}, which is not installed. Install Cutlens's '{extra}' extra: "
            f'pip install "cutlens[{extra}]"'
        ) from error
