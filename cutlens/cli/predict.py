"""`cutlens predict`"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

import cutlens
from cutlens.cli.output import mark_practice, say, say_json
from cutlens.cli.verdict_words import in_words
from cutlens.results import Fields, Sheet, fields_of, sample_fields
from cutlens_export.verdict import Verdict
from cutlens_training.errors import InputError
from cutlens_training.files import replacing, unused_path
from cutlens_training.photos.listing import photos_named, require_photo
from cutlens_training.progress import note
from cutlens_training.trays.grid import parse_grid


def run(arguments: Namespace) -> int:
    grid = parse_grid(arguments.grid, arguments.grid_box)
    if (grid or arguments.sound or arguments.frame) and not arguments.tray:
        raise InputError("--grid, --frame and --sound are for --tray")
    model = cutlens.load(arguments.bundle)
    task = model.contract.as_task()
    expected = task.label_named(arguments.expect, "--expect")
    sound = task.label_named(arguments.sound, "--sound")
    mark_practice(model.contract.practice)

    def judge(photo: Path) -> tuple[Verdict, Image.Image | None]:
        require_photo(photo)
        verdict, draw = model.explain(
            photo, tray=arguments.tray, grid=grid, sound=sound, frame=arguments.frame
        )
        return verdict, draw() if arguments.explain else None

    answers = (_answer(judge, photo, arguments) for photo in photos_named(arguments.photos))
    results: Iterator[Fields] = (fields for _, fields in answers)
    if arguments.sample:
        verdicts, photos = zip(*answers, strict=True)
        results = iter([sample_fields(verdicts, list(photos))])
    status = 0
    with _spreadsheet(arguments.csv, Sheet(model.contract, trays=arguments.tray)) as add_row:
        for fields in results:
            add_row(fields)
            if arguments.json:
                say_json(fields)
            else:
                say(in_words(fields))
            status = max(status, _status(fields, expected))
    return status


def _answer(
    judge: Callable[[Path], tuple[Verdict, Image.Image | None]], photo: Path, arguments: Namespace
) -> tuple[Verdict | InputError, Fields]:
    try:
        verdict, picture = judge(photo)
    except InputError as error:
        note(f"cutlens: {error}")
        return error, fields_of(str(photo), error)
    fields = fields_of(str(photo), verdict)
    if picture:
        key, ending = ("marked", "marked") if arguments.tray else ("heat_map", "heat")
        path = unused_path(arguments.explain, f"{photo.stem}-{ending}", ".jpg")
        with replacing(path) as temporary:
            picture.save(temporary, quality=90)
        fields[key] = str(path)
    return verdict, fields


def _status(fields: Fields, expected: str | None) -> int:
    if fields["outcome"] == "error":
        return 2
    if expected is not None and fields["label"] != expected:
        what = "The sample" if "photos" in fields else fields["photo"]
        note(f"{what}: not recognised as {expected}")
        return 1
    return 0


@contextmanager
def _spreadsheet(path: Path | None, sheet: Sheet) -> Iterator[Callable[[Fields], None]]:
    if path is None:
        yield lambda _: None
        return
    if path.is_file():
        with path.open("rb") as earlier:
            if not sheet.wrote(earlier.read(100)):
                raise InputError(f"{path}: exists and is not from `predict`; choose another --csv")
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.write(sheet.header())
        yield lambda fields: file.writelines(sheet.lines(fields))
