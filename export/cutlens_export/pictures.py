"""Pictures that show why: a photo under its heat map, and a tray with each kernel marked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw, ImageFont

from cutlens_export.manifest import HEAT_MAP, Contract
from cutlens_export.verdict import Outputs
from cutlens_training.errors import InputError
from cutlens_training.heat_overlay import overlay
from cutlens_training.photos.decode import Photo
from cutlens_training.photos.framing import frame

if TYPE_CHECKING:
    from cutlens_export.tray import TrayVerdict

_HEAT_PICTURE_SIZE = 512
_TRAY_PICTURE_SIZE = 2000
# Okabe and Ito's, which colour-blind eyes tell apart. The numbers tell more labels apart.
_COLOURS = ("#56B4E9", "#E69F00", "#CC79A7", "#F0E442", "#009E73", "#D55E00", "#0072B2")
_NO_ANSWER = "#DDDDDD"


def label_colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def heat_picture(contract: Contract, photo: Photo, outputs: Outputs) -> Image.Image:
    shapes = {output.name: output.shape for output in contract.outputs}
    if HEAT_MAP not in shapes:
        raise InputError("This bundle's model gives no heat map")
    large = frame(photo, _HEAT_PICTURE_SIZE, contract.input.fit)
    return Image.fromarray(overlay(large, outputs[HEAT_MAP].reshape(shapes[HEAT_MAP][-2:])))


def tray_picture(photo: Photo, tray: "TrayVerdict") -> Image.Image:
    """Each kernel is boxed and has its label's number, or a question mark. A key lies below."""
    scale = _TRAY_PICTURE_SIZE / max(photo.size)
    width, height = (max(1, round(side * scale)) for side in photo.size)
    picture = photo.to_srgb((width, height))
    marks: dict[str | None, tuple[str, str]] = {
        label: (str(index + 1), label_colour(index)) for index, label in enumerate(tray.counts)
    }
    marks[None] = ("?", _NO_ANSWER)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(24)
    for kernel in tray.kernels:
        (mark, colour), (left, top, right, bottom) = marks[kernel.label], kernel.box
        corner = (left * width, top * height)
        draw.rectangle((corner, (right * width, bottom * height)), outline=colour, width=3)
        draw.text(corner, mark, "black", font, "mm", stroke_width=5, stroke_fill=colour)
    key = []
    for label, count in (*tray.counts.items(), (None, tray.unanswered)):
        # The one font that every machine has holds no Chinese.
        name = label or "no answer"
        if count:
            key.append(
                (f"{marks[label][0]}  {name if name.isascii() else ''}: {count}", marks[label][1])
            )
    return _with_key(picture, key)


def _with_key(picture: Image.Image, key: Sequence[tuple[str, str]]) -> Image.Image:
    line, font = 44, ImageFont.load_default(32)
    whole = Image.new("RGB", (picture.width, picture.height + line * len(key)))
    whole.paste(picture)
    for row, (text, colour) in enumerate(key):
        ImageDraw.Draw(whole).text((16, picture.height + line * row + 2), text, colour, font)
    return whole
