"""Choosing the device that networks run on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch

from cutlens_core.errors import InputError
from cutlens_core.progress import note
from cutlens_core.quiet import quietly

_asked: ContextVar[str | None] = ContextVar("device", default=None)


@contextmanager
def using_device(name: str | None) -> Iterator[None]:
    """Make `current_device` follow `--device`. None means any accelerator that works."""
    token = _asked.set(name)
    try:
        current_device()
        yield
    finally:
        _asked.reset(token)


def current_device() -> torch.device:
    return _usable_device(_asked.get())


@cache
def _usable_device(name: str | None) -> torch.device:
    cpu, present = torch.device("cpu"), torch.accelerator.current_accelerator(check_available=True)
    known = "cpu" + (f" or {present.type}" if present else "; PyTorch finds no GPU here")
    try:
        device = torch.device(name.strip().lower()) if name else present or cpu
    except RuntimeError as error:
        raise InputError(f"--device {name}: is not a device's name; choose {known}") from error
    if device.type == "cpu":
        return cpu
    if not present or device.type != present.type:
        raise InputError(f"--device {name}: is not available; choose {known}")
    try:
        # PyTorch reports a card as available even if it was built with no kernels for it.
        with quietly():
            torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        note(f"PyTorch can't run on {device} ({cause}), so the processor is used")
        return cpu
    return device
