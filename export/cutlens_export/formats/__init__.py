"""The formats that a run can be exported to, besides a bundle."""

import importlib

from cutlens_export.formats.base import Format
from cutlens_export.quiet import quietly
from cutlens_training.errors import InputError
from cutlens_training.extras import needing_extra

FORMAT_NAMES = ("torchscript", "executorch", "onnx", "coreml")


def formats_named(name: str) -> tuple[Format, ...]:
    """A Format for each file that `name` writes."""
    if name not in FORMAT_NAMES:
        raise InputError(f"There is no format '{name}'; choose from {', '.join(FORMAT_NAMES)}")
    with needing_extra(name), quietly():
        return importlib.import_module(f"{__name__}.{name}").FORMATS
