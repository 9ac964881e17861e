"""Decoding a photo file: upright, eight bits a channel, and no larger than it need be."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from cutlens_core.errors import InputError

MAX_JPEG_PIXELS = 250_000_000
# Other formats are decoded whole before they can be reduced.
MAX_OTHER_PIXELS = 120_000_000
MAX_FILE_BYTES = 500_000_000
# No model's input is larger, so one decode serves the audit and any model.
DECODE_MIN_SIDE = 256

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF")
_TRIANGLE = Image.Resampling.BILINEAR
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS

Box = tuple[float, float, float, float]


class UnreadablePhotoError(InputError):
    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause = cause


@dataclass(frozen=True)
class Photo:
    """An upright photo, still in its own colour space: converting is cheapest after resizing."""

    image: Image.Image
    icc_profile: bytes | None = None
    taken_at: datetime | None = None
    reduction: float = 1  # How many of the file's pixels one of these spans.
    camera: str | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.image.size

    def to_srgb(self, size: tuple[int, int] | None = None, box: Box | None = None) -> Image.Image:
        """The photo, or a box of it, in sRGB at the given size."""
        (width, height), rows = size or self.size, self.image.height
        left, top, right, bottom = box or (0, 0, *self.size)
        # Across, then down, as the app does. In one call Pillow picks an order, and rounds by it.
        image = self.image.resize((width, rows), _TRIANGLE, (left, 0, right, rows))
        image = image.resize((width, height), _TRIANGLE, (0, top, width, bottom))
        transform = _srgb_transform(self.icc_profile, image.mode) if self.icc_profile else None
        return transform.apply(image) if transform else image.convert("RGB")


def reduction_for(size: tuple[int, int], min_side: int) -> int:
    """The largest of a JPEG decoder's reductions that keeps `min_side`."""
    return next((factor for factor in (8, 4, 2) if min(size) // factor >= min_side), 1)


def decode_photo(path: Path, min_side: int = DECODE_MIN_SIDE) -> Photo:
    with _explaining_failure(path):
        if path.exists() and not path.is_file():
            raise UnreadablePhotoError(path, "is not an ordinary file")
        with path.open("rb") as file:
            return decode_stream(file, path, min_side)


def decode_stream(file: BinaryIO, name: Path | str, min_side: int) -> Photo:
    with _explaining_failure(name):
        size = file.seek(0, io.SEEK_END)
        if size == 0:
            raise UnreadablePhotoError(name, "is empty")
        if size > MAX_FILE_BYTES:
            raise UnreadablePhotoError(name, f"is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        with Image.open(file, formats=_FORMATS) as image:
            return _decode(name, image, min_side, is_jpeg=image.format in ("JPEG", "MPO"))


def photo_from_image(image: Image.Image, name: str, min_side: int) -> Photo:
    """Leaves `image` as it is, which a JPEG's reduced decoding would not."""
    with _explaining_failure(name):
        if 0 in image.size:
            raise UnreadablePhotoError(name, "is empty")
        return _decode(name, image, min_side, is_jpeg=False)


@contextmanager
def _explaining_failure(path: Path | str) -> Iterator[None]:
    try:
        yield
    except UnreadablePhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(path, MAX_JPEG_PIXELS) from error
    except UnidentifiedImageError as error:
        raise UnreadablePhotoError(path, "is damaged, or not a photo in a known format") from error
    except Exception as error:  # Each decoder has its own exceptions for damaged data.
        cause = getattr(error, "strerror", None) or f"is truncated or damaged ({error})"
        raise UnreadablePhotoError(path, " ".join(cause.split())) from error


def _too_large(path: Path | str, limit: int) -> UnreadablePhotoError:
    return UnreadablePhotoError(path, f"is too large: the limit is {limit // 10**6} megapixels")


def _decode(path: Path | str, opened: Image.Image, min_side: int, *, is_jpeg: bool) -> Photo:
    limit = MAX_JPEG_PIXELS if is_jpeg else MAX_OTHER_PIXELS
    if opened.width * opened.height > limit:
        raise _too_large(path, limit)
    longest = max(opened.size)
    if is_jpeg:
        opened.draft("RGB", (min_side, min_side))
    opened.load()
    orientation, taken_at, camera = _read_exif(opened)
    image = _to_opaque_8_bit(opened)
    image = image.reduce(1 if is_jpeg else reduction_for(image.size, min_side))
    if orientation in _TO_UPRIGHT:
        image = image.transpose(_TO_UPRIGHT[orientation])
    profile = opened.info.get("icc_profile")
    return Photo(image, profile, taken_at, longest / max(image.size), camera)


def _read_exif(image: Image.Image) -> tuple[int, datetime | None, str | None]:
    orientation, taken_at, camera = 1, None, None
    # Cameras and editors write broken EXIF beside perfectly good pixels.
    with suppress(Exception):
        exif = image.getexif()
        orientation = int(exif.get(ExifTags.Base.Orientation, 1))
        camera = exif.get(ExifTags.Base.Model, "").strip("\0 ")[:80] or None
        stamp = exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        taken_at = datetime.strptime(stamp[:19], "%Y:%m:%d %H:%M:%S")
    return orientation, taken_at, camera if isinstance(camera, str) else None


def _to_opaque_8_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey to white.
        return Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        with_alpha = image.convert("LA" if image.mode in ("L", "LA") else "RGBA")
        flat = Image.new(with_alpha.mode[:-1], image.size, "white")
        flat.paste(with_alpha, mask=with_alpha)
        return flat
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


@lru_cache(maxsize=16)
def _srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a broken or mismatched profile, which viewers also take to mean sRGB."""
    try:
        # Without its pixel cache, one transform can be shared between threads.
        return ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
