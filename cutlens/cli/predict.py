"""`cutlens predict`"""

import dataclasses
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from cutlens.cli.output import mark_practice, say, say_json
from cutlens_export.explain import Explainer
from cutlens_export.recogniser import Recogniser, load_bundle
from cutlens_export.verdict import Verdict
from cutlens_training.errors import InputError
from cutlens_training.photos.listing import photos_below
from cutlens_training.progress import note

_ADVICE = {
    "unsure": "try another angle, or check it by hand",
    "unfamiliar": "this is not like the photos the model was trained on",
    "retake": "take the photo again",
}


def run(arguments: Namespace) -> int:
    recogniser = load_bundle(arguments.bundle)
    task, expected = recogniser.contract.as_task(), None
    if arguments.expect is not None:
        expected = task.label_names[task.label_index(arguments.expect, "--expect")]
    explainer = Explainer(recogniser, arguments.explain) if arguments.explain else None
    mark_practice(recogniser.contract.practice)
    status = 0
    # Listed first, or pictures saved into a folder being read would be judged too.
    for photo in list(_photos(arguments.photos)):
        try:
            verdict, heat_map = _predict(recogniser, explainer, photo)
        except InputError as error:
            note(f"cutlens: {error}")
            fields, words, status = _error_fields(error), "error", 2
        else:
            fields, words = dataclasses.asdict(verdict), _in_words(verdict)
            if heat_map:
                fields["heat_map"], words = str(heat_map), f"{words} -> {heat_map}"
            if expected is not None and verdict.label != expected:
                note(f"{photo}: not recognised as {expected}")
                status = max(status, 1)
        if arguments.json:
            say_json({"photo": str(photo), **fields})
        else:
            say(f"{photo}: {words}")
    return status


def _photos(paths: list[Path]) -> Iterator[Path]:
    """A folder without photos stands for itself, and becomes an error in its place."""
    for path in paths:
        yield from (path.is_dir() and list(photos_below(path))) or [path]


def _predict(
    recogniser: Recogniser, explainer: Explainer | None, photo: Path
) -> tuple[Verdict, Path | None]:
    if photo.is_dir():
        raise InputError(f"{photo}: holds no photos")
    return explainer.predict(photo) if explainer else (recogniser.predict(photo), None)


def _error_fields(error: InputError) -> dict[str, object]:
    return {
        "outcome": "error",
        "reason": str(error),
        "label": None,
        "confidence": None,
        "probabilities": {},
    }


def _in_words(verdict: Verdict) -> str:
    if verdict.outcome == "recognised":
        return f"{verdict.label} ({verdict.confidence:.0%})"
    reason = f" ({verdict.reason})" if verdict.reason else ""
    return f"{verdict.outcome}{reason}: {_ADVICE[verdict.outcome]}"
