"""`cutlens.export_mobile` and `cutlens.export_as`"""

from pathlib import Path
from typing import Literal

from cutlens.api import PathName, optional_path
from cutlens_export import mobile
from cutlens_export.bundle import SUFFIX
from cutlens_export.formats.checked import Exported, export_format
from cutlens_training.runs import choose_run


def export_mobile(
    task: str | None = None,
    *,
    run: PathName | None = None,
    out: PathName | None = None,
    precision: Literal["auto", "int8", "fp32"] = "auto",
) -> Path:
    """Writes `run`, or the task's newest finished run, as a checked bundle, and gives its path."""
    trained = choose_run(task, optional_path(run))
    path = optional_path(out) or Path(trained.settings.task.name + SUFFIX)
    mobile.export_mobile(trained, path, precision)
    return path


def export_as(
    format: Literal["torchscript", "executorch", "onnx", "coreml"],
    task: str | None = None,
    *,
    run: PathName | None = None,
    out: PathName | None = None,
    precision: Literal["auto", "int8", "fp16", "fp32"] = "auto",
) -> list[Exported]:
    """The same for another format. Each result serves as a path; TorchScript gives two."""
    return export_format(
        choose_run(task, optional_path(run)), format, optional_path(out), precision
    )
