"""The web app's icon: the Android app's lens, with its tick."""

import io

from PIL import Image, ImageDraw

_BLUE, _GRID, _STROKE, _SMOOTHING = "#174F8F", 108, 5, 4
_LINES = (((61, 61), (74, 74)), ((42, 51), (48, 57), (58, 44)))


def icon_png(side: int) -> bytes:
    scale = _SMOOTHING * side / _GRID
    picture = Image.new("RGB", (_SMOOTHING * side,) * 2, _BLUE)
    draw, width = ImageDraw.Draw(picture), round(_STROKE * scale)
    draw.circle((50 * scale, 50 * scale), (16 + _STROKE / 2) * scale, outline="white", width=width)
    for line in _LINES:
        points = [(x * scale, y * scale) for x, y in line]
        draw.line(points, "white", width)
        for point in points:
            draw.circle(point, width / 2, "white")
    picture.reduce(_SMOOTHING).save(file := io.BytesIO(), "png")
    return file.getvalue()
