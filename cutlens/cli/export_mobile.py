"""`cutlens export mobile`"""

from argparse import Namespace
from pathlib import Path

from cutlens.cli.output import accuracy_text, mark_practice, say, suggest
from cutlens_export.bundle import SUFFIX
from cutlens_export.mobile import export_mobile
from cutlens_training.runs import choose_run


def run(arguments: Namespace) -> int:
    trained = choose_run(arguments.task, arguments.run)
    out = arguments.out or Path(trained.settings.task.name + SUFFIX)
    manifest = export_mobile(trained, out, arguments.precision)
    agreement = manifest.agreement
    mark_practice(manifest.practice)
    say(f"Bundle: {out} ({out.stat().st_size / 1e6:.1f} MB, {manifest.precision})")
    say(f"Answers changed by export: {agreement.answers_changed} of {agreement.photos}")
    for part, measured in manifest.measured.items():
        say(f"Accuracy on {part}: {accuracy_text(measured)}")
    suggest("predict", out, "PHOTO")
    return 0
