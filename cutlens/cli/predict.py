"""`cutlens predict`"""

import dataclasses
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from cutlens.cli.output import mark_practice, say, say_json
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
    mark_practice(recogniser.contract.practice)
    status = 0
    for photo, result in _results(recogniser, arguments.photos):
        if isinstance(result, InputError):
            note(f"cutlens: {result}")
            status = 2
        elif expected is not None and result.label != expected:
            note(f"{photo}: not recognised as {expected}")
            status = max(status, 1)
        if arguments.json:
            say_json({"photo": str(photo), **_fields(result)})
        else:
            say(f"{photo}: {_in_words(result)}")
    return status


def _results(
    recogniser: Recogniser, paths: list[Path]
) -> Iterator[tuple[Path, Verdict | InputError]]:
    for path in paths:
        if path.is_dir() and not any(photos_below(path)):
            yield path, InputError(f"{path}: holds no photos")
        for photo in photos_below(path) if path.is_dir() else [path]:
            try:
                yield photo, recogniser.predict(photo)
            except InputError as error:
                yield photo, error


def _fields(result: Verdict | InputError) -> dict[str, object]:
    if isinstance(result, Verdict):
        return dataclasses.asdict(result)
    empty: dict[str, object] = {"label": None, "confidence": None, "probabilities": {}}
    return {"outcome": "error", "reason": str(result), **empty}


def _in_words(result: Verdict | InputError) -> str:
    if isinstance(result, InputError):
        return "error"
    if result.outcome == "recognised":
        return f"{result.label} ({result.confidence:.0%})"
    reason = f" ({result.reason})" if result.reason else ""
    return f"{result.outcome}{reason}: {_ADVICE[result.outcome]}"
