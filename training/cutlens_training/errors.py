"""The failures that a user can act on. Anything else is a fault of ours."""

from collections.abc import Sequence


class CutlensError(Exception):
    exit_status = 2


class InputError(CutlensError):
    """A file or an option can't be used. The message names it and the cause."""


class CheckFailedError(CutlensError):
    """The input was fine, but the result did not pass a check."""

    exit_status = 1


def some_of(names: Sequence[str], most: int = 5) -> str:
    """A list short enough for a message."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
