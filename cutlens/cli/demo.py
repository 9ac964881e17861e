"""`cutlens demo`: the real commands, on generated pictures."""

from argparse import Namespace
from pathlib import Path

from cutlens.cli.main import run_command
from cutlens.cli.output import command_line, say
from cutlens.cli.parser import build_parser
from cutlens.cli.train import show_run
from cutlens_training.options import Options
from cutlens_training.practice import write_practice_photos
from cutlens_training.progress import note
from cutlens_training.runs import new_folder
from cutlens_training.train import start_run

_TASK = "practice"
_EPOCHS = 20


def run(arguments: Namespace) -> int:
    out: Path = arguments.out
    photos, unseen, bundle = (
        out / "practice-photos",
        out / "practice-unseen",
        out / f"{_TASK}.cutlens",
    )
    note(f"Generating practice pictures in {photos}")
    write_practice_photos(photos, pieces=10, shots=4, seed=0)
    write_practice_photos(unseen, pieces=1, shots=1, seed=1)
    options = Options(epochs=_EPOCHS, practice=True)
    trained = start_run(photos, _TASK, options, new_folder(out / "runs", _TASK))
    show_run(trained)
    steps: list[list[object]] = [
        ["export", "mobile", "--run", trained.path, "--out", bundle],
        ["predict", bundle, unseen],
        ["bench", "host", bundle],
    ]
    return max(_step(*words) for words in steps)


def _step(*words: object) -> int:
    say(f"\n$ {command_line(*words)}")
    return run_command(build_parser().parse_args([str(word) for word in words]))
