"""The entry point: runs a command, and turns failures into messages and exit statuses."""

import importlib
import io
import logging
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from cutlens.cli.parser import build_parser
from cutlens_training.errors import CutlensError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    warnings.simplefilter("ignore")
    logging.disable(logging.ERROR)
    try:
        return run_command(arguments)
    except CutlensError as error:
        return _fail(str(error), error.exit_status)
    except BrokenPipeError:
        # Or Python complains again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2)
    except KeyboardInterrupt:
        advice = (
            "; add --resume to the same command to go on" if arguments.module == "train" else ""
        )
        return _fail(f"interrupted{advice}", _INTERRUPTED)


def run_command(arguments: Namespace) -> int:
    return importlib.import_module(f"cutlens.cli.{arguments.module}").run(arguments)


def _fail(message: str, status: int) -> int:
    from cutlens_training.progress import note

    note(f"cutlens: {message}")
    return status
