import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image

import cutlens
from cutlens.api import exporting, training
from helpers import python_examples, save


@pytest.fixture(scope="module")
def model(bundle):
    return cutlens.load(str(bundle))


def test_the_docs_example(run, bundle, mutton_folders, tmp_path, monkeypatch, capsys):
    """With the shared run and bundle in place of a second, minutes-long pair."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(training, "start_run", lambda *_: run)
    monkeypatch.setattr(
        exporting.mobile, "export_mobile", lambda _, out, __: shutil.copy(bundle, out)
    )
    shutil.copy(mutton_folders / "loin/piece-1/shot-1.jpg", "photo.jpg")
    [example] = python_examples("docs/python.md")
    exec(example, {})
    assert capsys.readouterr().out.startswith("recognised loin ")
    assert (tmp_path / "mutton.cutlens").is_file()


def test_every_public_name_exists():
    assert all(getattr(cutlens, name).__name__ == name for name in cutlens.__all__)
    assert not hasattr(cutlens, "nothing")


def test_every_form_of_a_photo_gives_one_verdict(model, mutton_folders, tmp_path):
    upright = Image.open(mutton_folders / "loin/piece-1/shot-1.jpg").resize((1300, 1100))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = save(
        upright.transpose(Image.Transpose.ROTATE_270).rotate(180), tmp_path / "a.png", exif=exif
    )
    forms = [str(path), path.read_bytes(), io.BytesIO(path.read_bytes()), Image.open(path)]
    assert all(model.predict(form) == model.predict(path) for form in forms)
    assert model.predict(np.asarray(upright)) == model.predict(upright) == model.predict(path)


def test_the_callers_image_is_left_as_it_was(model, tmp_path):
    image = Image.open(save(Image.new("RGB", (1200, 1100)), tmp_path / "a.jpg"))
    model.predict(image)
    assert image.size == (1200, 1100)


def test_threads_share_a_model(model, mutton_folders):
    photos = sorted(mutton_folders.rglob("*.jpg"))
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(model.predict, photos)) == list(map(model.predict, photos))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.predict(np.zeros((9, 9, 3))), "must be uint8 RGB"),
        (lambda model: model.predict(b"text"), "not a photo"),
        (lambda model: model.predict(None), "not NoneType"),
        (lambda model: model.predict(Image.new("RGB", (0, 0))), "is empty"),
        (lambda model: model.predict_sample([]), "one or more photos"),
        (lambda model: model.predict_sample("a.jpg"), "a list"),
        (lambda _: cutlens.train("photos", "x", epochs=0), "epochs must be"),
        (lambda _: cutlens.train("photos", "x", fit="stretch"), "crop or pad"),
        (lambda _: cutlens.export_mobile(), "Name what to export"),
    ],
)
def test_bad_input_raises_input_error(model, call, message):
    with pytest.raises(cutlens.InputError, match=message):
        call(model)
