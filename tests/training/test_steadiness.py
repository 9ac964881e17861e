import numpy as np
import pytest
import torch
from scipy.spatial.distance import mahalanobis
from scipy.special import softmax

from cutlens_training.dataset.split import Example
from cutlens_training.evaluation.calibration import choose_temperature, measure_calibration
from cutlens_training.fitting.augmentation import photometric_jitter, random_affines, warp
from cutlens_training.models import MODELS
from cutlens_training.models.light import LightMeter
from cutlens_training.models.mahalanobis import MahalanobisDistance


@pytest.mark.parametrize("name", MODELS)
@torch.no_grad()
def test_exposure_leaves_the_features_alone_and_colour_does_not(name):
    torch.manual_seed(0)
    model, images = MODELS[name].build(3, None).eval(), torch.rand(1, 3, 224, 224)
    plain, dim, green = (
        model.forward_features(images * torch.tensor(gains).view(3, 1, 1)).middle
        for gains in ([1.0, 1, 1], [0.5, 0.5, 0.5], [0.5, 1, 0.5])
    )
    assert (dim - plain).norm() < 0.02 * (green - plain).norm()


def test_a_black_background_does_not_make_a_photo_dark():
    kernel = torch.zeros(1, 3, 64, 64)
    kernel[..., 24:40, 28:36] = 0.7
    assert LightMeter()(kernel).brightness.item() == pytest.approx(0.7, abs=0.01)


def test_other_cameras_keep_red_meat_red():
    meat = torch.tensor([0.6, 0.3, 0.3]).view(1, 3, 1, 1).expand(200, 3, 16, 16)
    red, green, blue = photometric_jitter(np.random.default_rng(0), meat).mean((2, 3)).T
    assert ((red > 1.2 * green) & (red > 1.1 * blue)).all()
    assert (red / blue).std() > 0.2


def test_a_patch_and_its_distillation_target_cover_the_same_place():
    places = torch.stack(torch.meshgrid(*[torch.arange(96.0)] * 2, indexing="ij")).expand(
        20, -1, -1, -1
    )
    views, cells = (
        random_affines(np.random.default_rng(0), 20, "crop", 2 / 3),
        torch.nn.functional.avg_pool2d(places, 12),
    )
    patches = torch.nn.functional.avg_pool2d(warp(views, places, 64), 32)
    torch.testing.assert_close(patches, warp(views, cells, 2), atol=0.1, rtol=0)


def test_the_distance_is_mahalanobis():
    random = np.random.default_rng(0)
    features = (random.normal(size=(20_000, 3)) @ [[2, 1, 0], [0, 1, 1], [0, 0, 1]] + 1).astype("f")
    familiarity = MahalanobisDistance(3)
    familiarity.estimate(features)
    expected = mahalanobis([9, 1, 4], features.mean(0), np.linalg.inv(np.cov(features.T))) / 3**0.5
    assert familiarity(torch.tensor([[9.0, 1, 4]])).item() == pytest.approx(expected, rel=0.01)


def test_rounding_hardly_moves_the_distance_of_features_that_hardly_vary():
    random = np.random.default_rng(0)
    features = random.normal(5, 0.02, (200, 64)).astype("f")
    familiarity = MahalanobisDistance(64)
    familiarity.estimate(features)
    rounded, strange = (features * random.normal(1, by, 64).astype("f") for by in (0.015, 0.2))
    assert (
        familiarity(torch.from_numpy(rounded)).max()
        < 1
        < familiarity(torch.from_numpy(strange)).min()
    )


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 3))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(1)
    examples = [
        Example(name="", label=n, group=str(at), part="val", slot=at) for at, n in enumerate(truth)
    ]
    assert choose_temperature(2.5 * logits, examples) == pytest.approx(2.5, rel=0.05)
    honest, boastful = (measure_calibration(softmax(k * logits, 1), truth) for k in (1, 2.5))
    assert honest.error < 0.02 < 0.1 < boastful.error
    assert (
        honest.coverage[0].accuracy
        == (logits.argmax(1) == truth).mean()
        < honest.coverage[-1].accuracy
    )
