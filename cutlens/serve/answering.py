"""From an uploaded form to its results. No photo outlives its request."""

import base64
import io
from typing import Literal

from fastapi import UploadFile
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from cutlens.api.model import Model
from cutlens.results import Fields, Sheet, fields_of, sample_fields
from cutlens_export.verdict import Verdict
from cutlens_training.errors import InputError
from cutlens_training.trays.grid import parse_grid

MAX_PHOTOS = 100


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    photos: list[UploadFile] = Field(min_length=1, max_length=MAX_PHOTOS)
    task: str = ""
    mode: Literal["each", "sample", "tray"] = "each"
    grid: str = ""
    grid_box: str = ""
    sound: str = ""
    frame: int | None = None
    pictures: bool = False
    csv: bool = False


class _Upload(io.BytesIO):
    """Carries its name, for messages."""

    def __init__(self, upload: UploadFile) -> None:
        super().__init__(upload.file.read())
        self.name = upload.filename or "the photo"


def answer(model: Model, question: Question) -> Fields:
    grid, is_tray = parse_grid(question.grid, question.grid_box), question.mode == "tray"
    sound = model.contract.as_task().label_named(question.sound or None, "sound")
    answers: list[Verdict | InputError] = []
    results = []
    for photo in map(_Upload, question.photos):
        picture = None
        try:
            verdict, draw = model.explain(
                photo, tray=is_tray, grid=grid, sound=sound, frame=question.frame
            )
            picture = draw() if question.pictures else None
            answers.append(verdict)
        except InputError as error:
            answers.append(error)
        shown = {"picture": _data_uri(picture)} if picture else {}
        results.append(fields_of(photo.name, answers[-1]) | shown)
    if question.mode == "sample":
        results = [sample_fields(answers, results)]
    if not question.csv:
        return {"results": results}
    sheet = Sheet(model.contract, trays=is_tray)
    rows = "".join(line for fields in results for line in sheet.lines(fields))
    return {"results": results, "csv": {"header": sheet.header(), "rows": rows}}


def _data_uri(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
