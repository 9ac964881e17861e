import math

import pytest
import torch
from torch import nn

from cutlens_core.errors import InputError
from cutlens_training.models import MODELS, pretrained
from cutlens_training.models.arcface_resnet18 import MARGIN, SCALE, arcface_logits, separable_from


@pytest.mark.parametrize("name", MODELS)
def test_every_model_gives_a_logit_for_each_label(name):
    size = MODELS[name].input_size
    assert MODELS[name].build(5, None)(torch.rand(2, 3, size, size)).shape == (2, 5)


def test_the_mutton_model_has_the_studys_parameter_counts():
    plain, ours = (MODELS[name].build(3, None) for name in ("resnet18", "arcface-resnet18"))

    def millions(model, part=""):
        return round(
            sum(p.numel() for n, p in model.named_parameters() if part in n and p.requires_grad)
            / 1e6,
            2,
        )

    assert (millions(plain, ".0.conv2"), millions(ours, ".0.conv2")) == (3.13, 0.36)
    assert millions(ours) == 8.40


def test_a_separable_kernel_survives_the_svd_start():
    torch.manual_seed(0)
    full = nn.Conv2d(4, 6, 3, padding=1, bias=False)
    full.weight.data = torch.randn(6, 4, 1, 1) * torch.randn(1, 4, 3, 3)
    images = torch.randn(1, 4, 8, 8)
    torch.testing.assert_close(separable_from(full)(images), full(images), atol=1e-4, rtol=0)


def test_arcface_adds_its_margin_to_the_true_label_only():
    features = 7 * torch.tensor([[math.cos(0.3), math.sin(0.3)]])
    logits = arcface_logits(features, 2 * torch.eye(2), torch.tensor([0]))
    assert (logits[0] / SCALE).tolist() == pytest.approx(
        [math.cos(0.3 + MARGIN), math.sin(0.3)], 1e-4
    )


def test_a_failed_download_names_the_ways_out(monkeypatch):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(pretrained, "hf_hub_download", offline)
    with pytest.raises(InputError, match=r"HF_ENDPOINT.*--weights"):
        pretrained.fetch_pretrained("nobody/nothing", "--weights")
