from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cutlens_training.dataset.split import Example
from cutlens_training.dataset.store import pixel_store
from cutlens_training.evaluation.surroundings import told_by_surroundings
from helpers import save, scene

BOARDS = ((200, 200, 195), (130, 95, 60), (130, 95, 60))


def on_a_board(seed, board, tint=(1, 1, 1)):
    pixels = np.random.default_rng(seed).normal(BOARDS[board], 6, (160, 160, 3))
    pixels[30:130, 30:130] = np.multiply(scene(seed, (100, 100)), tint)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def stamped(seed, label):
    image = scene(seed, (160, 160))
    if label == 0:
        ImageDraw.Draw(image).text((105, 146), f"05-01 9:{seed:02}", (255, 140, 0))
    return image


def tinted(label):
    return 1 - 0.6 * np.eye(3)[label]


@pytest.mark.parametrize(
    ("photo", "told"),
    [
        (on_a_board, ["a"]),
        (stamped, ["a"]),
        (lambda seed, label: on_a_board(seed, seed // 3 % 2, tinted(label)), []),
        (lambda seed, label: np.uint8(scene(seed, (160, 160)) * tinted(label)), []),
        (lambda seed, _: scene(seed, (160, 160)), []),
    ],
    ids=["own board", "stamp", "shared boards", "goods fill the frame", "nothing tells"],
)
def test_a_label_that_its_surroundings_give_away_is_found(tmp_path, photo, told):
    store = pixel_store(tmp_path / "photos.rgb", 160)
    examples = [
        Example(name="", label=n % 3, group=str(n), part="train", slot=n) for n in range(48)
    ]
    for each in examples:
        store.write(each.slot, np.array(photo(each.slot, each.label)))
    assert told_by_surroundings(store, examples, list("abc")) == told


def test_such_a_model_is_not_called_fit_however_well_it_scores(cli):
    for seed in range(36):
        save(on_a_board(seed, seed % 2), Path(f"photos/{'ab'[seed % 2]}/piece-{seed}/1.jpg"))
    said = cli("train", "photos", "--task", "x", "--out", "run").out
    assert "val: 100.0%" in said and "not yet shown" in said
    assert "surroundings alone give away a, b" in said
    assert "只看周围环境" in Path("run/report.html").read_text("utf-8")
