import io
import os

import imagecodecs
import numpy as np
import pytest

from cutlens_core.errors import InputError
from cutlens_core.photos.listing import list_folder, photos_named
from helpers import scene


def encoded(kind):
    scene(0).save(file := io.BytesIO(), kind)
    return file.getvalue()


def names(paths):
    return [path.name for path in paths]


def test_litter_and_circles_are_passed_over_and_what_is_hidden_is_reported(tmp_path):
    litter = ["._2.jpg", "Thumbs.db", "__MACOSX/2.jpg", ".DS_Store"]
    for name in ["10.JPG", "2.heic", ".cache/3.jpg", ".5mm/4.jpg", *litter]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".5mm/again").symlink_to(tmp_path)
    (tmp_path / "empty").mkdir()
    found = list_folder(tmp_path)
    assert names(found.photos) == ["4.jpg", "2.heic", "10.JPG"]
    assert names(found.passed_over) == [".cache", "empty"]


@pytest.mark.parametrize(
    ("name", "content", "may_be"),
    [
        ("photo", encoded("JPEG"), True),
        ("photo.dat", encoded("PNG"), True),
        ("photo.jpg (1)", encoded("WEBP"), True),
        ("2026.05.01", encoded("AVIF"), True),
        ("photo.bin", imagecodecs.jpegxl_encode(np.asarray(scene(0))), True),
        ("unknown", bytes(range(256)), True),
        ("cut", b"", True),
        ("error-page.jpg", b"<html>", True),
        ("a.CR3", b"\0\0\0\x18ftypcrx ", True),
        ("README", b"BM stands for beef mince", False),
        ("notes.txt", b"", False),
        ("clip", b"\0\0\0\x14ftypqt  \0\0\0\0", False),
        ("weights.safetensors", bytes(range(256)), False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_photos_are_told_by_their_content(tmp_path, name, content, may_be):
    (tmp_path / name).write_bytes(content)
    found = list_folder(tmp_path)
    assert names(found.photos if may_be else found.passed_over) == [name]


def test_a_dead_link_may_be_a_photo_and_a_pipe_is_never_opened(tmp_path):
    (tmp_path / "link").symlink_to("gone")
    os.mkfifo(tmp_path / "pipe")
    found = list_folder(tmp_path)
    assert (names(found.photos), names(found.passed_over)) == (["link"], ["pipe"])


def test_what_a_command_passes_over_is_said(tmp_path, capfd):
    (tmp_path / "a").write_bytes(encoded("JPEG"))
    (tmp_path / "notes.txt").write_text("loin")
    assert names(photos_named([tmp_path])) == ["a"]
    assert "notes.txt" in capfd.readouterr().err


def test_a_folder_that_cannot_be_entered_is_not_passed_over(closed_folder):
    with pytest.raises(PermissionError, match="closed/inside"):
        list_folder(closed_folder)


def test_too_many_photos_are_refused(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.jpg").touch()
    with pytest.raises(InputError, match="limit of 2 photos"):
        list_folder(tmp_path, 2)
