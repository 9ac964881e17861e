import csv
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from cutlens_core.photos.decode import Photo, UnreadablePhotoError, decode_photo
from cutlens_core.photos.preprocessing import preprocess
from helpers import SHARED_PHOTOS, needs_shared_photos, save, scene

FORMATS = SHARED_PHOTOS / "formats"


def pixels_of(path):
    return np.asarray(decode_photo(path).to_srgb()).astype(int)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(tmp_path, orientation, suffix):
    stored = scene(0, (90, 60))
    stored.getexif()[0x0112] = orientation
    path = save(stored, tmp_path / f"a.{suffix}", exif=stored.getexif())
    assert np.abs(pixels_of(path) - ImageOps.exif_transpose(stored)).mean() < 10


def test_16_bit_grey_keeps_its_tones(tmp_path):
    path = save(Image.fromarray(np.array([[0, 0x4000, 0xFFFF]], np.uint16)), tmp_path / "a.png")
    assert pixels_of(path)[0].tolist() == [[0] * 3, [64] * 3, [255] * 3]


def test_transparency_is_laid_on_white(tmp_path):
    image = Image.fromarray(np.array([[[9, 9, 9, 0], [200, 0, 0, 255]]], np.uint8))
    assert pixels_of(save(image, tmp_path / "a.png"))[0].tolist() == [[255] * 3, [200, 0, 0]]


def test_a_broken_profile_is_taken_as_srgb(tmp_path):
    path = save(scene(0), tmp_path / "a.png", icc_profile=b"nonsense")
    assert np.array_equal(pixels_of(path), scene(0))


def test_200_megapixels_are_reduced_while_decoding(tmp_path):
    photo = decode_photo(save(Image.new("L", (16320, 12240), 90), tmp_path / "a.jpg"))
    assert photo.size == (2040, 1530)
    assert (preprocess(photo, 224, "crop") == 90).all()


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    data = bytearray(save(scene(0), tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(UnreadablePhotoError, match=r"a\.png: is too large.*megapixels"):
        decode_photo(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
@pytest.mark.parametrize("share_kept", [0, 0.02, 0.6])
def test_a_truncated_photo_is_named(tmp_path, suffix, share_kept):
    path = save(scene(0, (300, 300)), tmp_path / f"cut.{suffix}")
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share_kept)])
    with pytest.raises(UnreadablePhotoError, match=rf"cut\.{suffix}: is (empty|truncated|damaged)"):
        decode_photo(path)


def test_crop_takes_the_centre():
    wide = Image.new("RGB", (300, 100), "blue")
    wide.paste("red", (90, 0, 210, 100))
    assert (preprocess(Photo(wide), 32, "crop") == (255, 0, 0)).all()


def test_pad_keeps_the_shape_and_continues_the_background():
    kernel = Image.new("RGB", (64, 16), (0, 90, 0))
    kernel.paste("white", (2, 4, 62, 12))
    framed = preprocess(Photo(kernel), 64, "pad")
    white = (framed == 255).all(2)
    assert (white.any(0).sum(), white.any(1).sum()) == (60, 8)
    assert (framed[~white] == (0, 90, 0)).all()


@needs_shared_photos
def test_every_camera_format_opens_the_right_way_up():
    rows = list(csv.DictReader((FORMATS / "MANIFEST.csv").read_text().splitlines()))
    assert len(rows) > 40
    for row in rows:
        width, height = map(int, row["size"].split("x"))
        if row["exif_orientation"] in ("5", "6", "7", "8"):
            width, height = height, width
        pixels = pixels_of(FORMATS / row["file"])
        assert pixels.shape[1] / pixels.shape[0] == pytest.approx(width / height, rel=0.01), row
        assert pixels.std() > 5, row


@needs_shared_photos
@pytest.mark.parametrize("orientation", range(9))
def test_real_exif_files_agree(orientation):
    one, other = (FORMATS / f"exif-orientation/Landscape_{n}.jpg" for n in (1, orientation))
    assert np.abs(pixels_of(one) - pixels_of(other)).mean() < 3


@needs_shared_photos
def test_display_p3_is_converted_to_srgb(tmp_path):
    profile = decode_photo(FORMATS / "libavif/apple_gainmap_old.jpg").colour_space
    path = save(Image.new("RGB", (4, 4), (180, 80, 70)), tmp_path / "a.png", icc_profile=profile)
    linear = ((np.array([180, 80, 70]) / 255 + 0.055) / 1.055) ** 2.4
    p3_to_srgb = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
    expected = 255 * (1.055 * (p3_to_srgb @ linear) ** (1 / 2.4) - 0.055)
    assert pixels_of(path)[0, 0] == pytest.approx(expected, abs=1.5)
