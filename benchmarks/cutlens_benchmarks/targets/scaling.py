"""How the audit grows with the number of photos, and how quickly the command starts."""

import shutil
import statistics
import tempfile
from argparse import Namespace
from pathlib import Path

from cutlens_benchmarks.targets.process import Finished, run_cutlens
from cutlens_benchmarks.targets.row import Row
from cutlens_training.dataset.practice import PRACTICE_LABELS, write_practice_photos

_PIECES, _SHOTS = 22, 20


def measure(_: Namespace) -> list[Row]:
    start_up = statistics.median(run_cutlens("--help").seconds for _ in range(9))
    small, large = _audit(_PIECES), _audit(10 * _PIECES)
    count = len(PRACTICE_LABELS) * _PIECES * _SHOTS
    return [
        Row(f"Audit of {count:,} generated photos", small.seconds, " s"),
        Row("Its memory", small.peak_bytes / 1e6, " MB"),
        Row("Ten times as many: time", large.seconds / small.seconds, "×", at_most=12),
        Row("Ten times as many: memory", large.peak_bytes / small.peak_bytes, "×", at_most=2),
        Row("`cutlens --help`", start_up, " s", at_most=0.5),
    ]


def _audit(pieces: int) -> Finished:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_practice_photos(folder, pieces=pieces, shots=_SHOTS, seed=0)
        # Without sub-folders, all of the automatic grouping has to run.
        for piece in list(folder.glob("*/*")):
            for shot in piece.iterdir():
                shot.rename(piece.parent / f"{piece.name}-{shot.name}")
            shutil.rmtree(piece)
        return run_cutlens("audit", folder, "--no-teacher")
