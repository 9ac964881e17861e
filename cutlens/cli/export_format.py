"""`cutlens export torchscript`, `executorch`, `onnx` and `coreml`"""

from argparse import Namespace

import cutlens
from cutlens.cli.output import mark_practice, say


def run(arguments: Namespace) -> int:
    files = cutlens.export_as(
        arguments.format,
        arguments.task,
        run=arguments.run,
        out=arguments.out,
        precision=arguments.precision,
    )
    mark_practice(files[0].metadata.practice)
    for file in files:
        say(f"Saved: {file.path} ({file.bytes / 1e6:.1f} MB, {file.metadata.precision})")
        if agreement := file.metadata.agreement:
            say(f"Answers changed by export: {agreement.answers_changed} of {agreement.photos}")
        else:
            say("Its structure was checked, but it was not run: that needs macOS.")
    return 0
