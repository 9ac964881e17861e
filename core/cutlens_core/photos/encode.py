"""Pictures for a page that loads nothing from elsewhere."""

import base64
import io

from PIL import Image


def data_uri(picture: Image.Image, kind: str = "jpeg") -> str:
    file = io.BytesIO()
    picture.save(file, kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
