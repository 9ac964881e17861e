"""`cutlens export mobile`"""

from argparse import Namespace

import cutlens
from cutlens.cli.output import accuracy_text, mark_practice, say, suggest
from cutlens_export.bundle import read_bundle


def run(arguments: Namespace) -> int:
    out = cutlens.export_mobile(
        arguments.task, run=arguments.run, out=arguments.out, precision=arguments.precision
    )
    manifest = read_bundle(out).manifest
    agreement = manifest.agreement
    mark_practice(manifest.practice)
    say(f"Bundle: {out} ({out.stat().st_size / 1e6:.1f} MB, {manifest.precision})")
    say(f"Answers changed by export: {agreement.answers_changed} of {agreement.photos}")
    for part, measured in manifest.measured.items():
        say(f"Accuracy on {part}: {accuracy_text(measured)}")
    suggest("predict", out, "PHOTO")
    return 0
