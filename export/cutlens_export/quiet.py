"""Keeping libraries' chatter, native code's included, from the user."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path


@contextmanager
def quietly() -> Iterator[None]:
    with ExitStack() as stack:
        sink = stack.enter_context(Path(os.devnull).open("w", encoding="utf-8"))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.CRITICAL)
        # ExecuTorch's C++ writes to the descriptor itself.
        sys.stderr.flush()
        original = os.dup(2)
        stack.callback(os.close, original)
        stack.callback(os.dup2, original, 2)
        os.dup2(sink.fileno(), 2)
        stack.enter_context(redirect_stdout(sink))
        stack.enter_context(redirect_stderr(sink))
        yield
