"""How often the unsound share's interval holds the truth, on lots mixed from labelled kernels."""

from argparse import Namespace

import numpy as np

from cutlens_benchmarks.targets.row import Row
from cutlens_core.photos.decode import decode_photo
from cutlens_core.trays.unsound import unsound_share
from cutlens_core.verdicts.recogniser import load_bundle

_LOTS, _KERNELS, _MOST_UNSOUND = 1000, 200, 0.5


def measure(arguments: Namespace) -> list[Row]:
    model, sound = load_bundle(arguments.bundle), arguments.sound
    paths = sorted(arguments.photos.glob("*/*.jpg"))
    verdicts = [model.judge(model.preprocess(decode_photo(path))) for path in paths]
    is_sound = np.array([path.parent.name == sound for path in paths])
    seems_sound = np.array([each.probabilities[sound] > 0.5 for each in verdicts])
    rows = [Row("Sound against unsound: accuracy", 100 * np.mean(seems_sound == is_sound), "%")]
    for method, known in (
        ("", model.contract.separations.get(sound)),
        ("From labels alone: ", None),
    ):
        random, found = np.random.default_rng(0), []
        for truth in (shares := random.uniform(0, _MOST_UNSOUND, _LOTS)):
            chances = np.where(is_sound, (1 - truth) / is_sound.sum(), truth / (~is_sound).sum())
            lot = [verdicts[at] for at in random.choice(len(paths), _KERNELS, p=chances)]
            found.append(unsound_share(lot, sound, known))
        low, high = np.transpose([each.interval for each in found])
        covered = 100 * np.mean((low <= shares) & (shares <= high))
        errors = [abs((each.share or 0) - truth) for each, truth in zip(found, shares, strict=True)]
        rows += [
            Row(f"{method}the interval holds the truth", covered, "%", at_least=95),
            Row(f"{method}its mean width", 100 * np.mean(high - low), " points"),
            Row(f"{method}the share's mean error", 100 * float(np.mean(errors)), " points"),
        ]
    return rows
