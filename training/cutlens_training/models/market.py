"""The default model: a ridge regression head on a frozen backbone's features."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from torch import Tensor, nn

from cutlens_training.models import dinov2
from cutlens_training.models.base import (
    ANY_TIMM,
    Classifier,
    Features,
    FrozenBackbone,
    ModelSpec,
    Weights,
)
from cutlens_training.models.prototypes import centre_and_spread, unit_length
from cutlens_training.models.recipes import LinearProbe
from cutlens_training.models.timm_models import FrozenTimm, timm_spec

_RIDGE = 0.25
# The weight of the penalty on logits that change under photometric augmentation.
_INVARIANCE = 0.1
# Outputs are fitted to 0 and 1. Calibration starts from logits this many times as large.
_LOGIT_SCALE = 8


class Market(Classifier):
    backbone: FrozenBackbone
    centre: Tensor
    spread: Tensor

    def __init__(self, label_count: int, backbone: FrozenBackbone) -> None:
        super().__init__(backbone.middle.stop - backbone.middle.start, backbone.width, label_count)
        self.backbone, self.quantizes_dynamically = backbone, backbone.is_transformer
        self.register_buffer("centre", torch.zeros(backbone.width))
        self.register_buffer("spread", torch.ones(backbone.width))
        self.requires_grad_(False).eval()

    def features_of(self, normalised: Tensor) -> Features:
        return self.backbone.features(normalised)

    def embedding(self, middle: Tensor, pooled: Tensor) -> Tensor:
        return pooled[:, self.backbone.semantic]

    def _standardised(self, pooled: Tensor) -> Tensor:
        return unit_length((pooled - self.centre) / self.spread)

    def logits(self, pooled: Tensor) -> Tensor:
        return self.head(self._standardised(pooled))

    def answer_logits(self, features: Features, place_logits: Tensor) -> Tensor:
        return self.logits(features.pooled)

    def place_by_place(self) -> nn.Conv2d:
        """Return the part of the head that reads the map. A class token's evidence has no place."""
        width = self.backbone.map_width
        weight = (self.head.weight / self.spread)[:, :width] / len(self.spread) ** 0.5
        layer = nn.Conv2d(width, len(weight), 1, device=weight.device)
        bias = -weight @ self.centre[:width]
        layer.load_state_dict({"weight": weight[:, :, None, None], "bias": bias})
        return layer

    def solve(
        self, pooled: NDArray[np.float32], labels: NDArray[np.int64], pairs: NDArray[np.float32]
    ) -> None:
        """Fit the head. `pairs` holds some photos' features before and after augmentation."""
        self.centre, self.spread = map(torch.from_numpy, centre_and_spread(pooled))
        rows, before, after = (
            self._standardised(torch.from_numpy(each)).numpy()
            for each in (pooled, pairs[:, 0], pairs[:, 1])
        )
        # Each label counts the same, however many photos it has.
        weights = 1 / np.bincount(labels)[labels]
        weights /= weights.mean()
        targets = np.eye(self.head.out_features, dtype=np.float32)[labels]
        mean, prior = (np.float32(np.average(each, 0, weights)) for each in (rows, targets))
        ridge = Ridge(_RIDGE, fit_intercept=False).fit(
            np.concatenate([rows - mean, after - before]),
            np.pad(targets - prior, ((0, len(pairs)), (0, 0))),
            np.append(weights, np.full(len(pairs), _INVARIANCE * len(rows)) / len(pairs)),
        )
        self.head.weight.copy_(torch.from_numpy(_LOGIT_SCALE * ridge.coef_))
        self.head.bias.copy_(torch.from_numpy(_LOGIT_SCALE * (prior - ridge.coef_ @ mean)))


def _network(label_count: int, pretrained: Weights | None, backbone: str) -> Market:
    if backbone in dinov2.SIZES:
        return Market(label_count, dinov2.Dinov2(pretrained, backbone))
    return Market(label_count, FrozenTimm(backbone, pretrained))


def _with_backbone(spec: ModelSpec, settings: Mapping[str, str]) -> ModelSpec:
    if size := dinov2.SIZES.get(settings["backbone"]):
        return dataclasses.replace(spec, input_size=size)
    own = timm_spec(settings["backbone"])
    return dataclasses.replace(spec, input_size=own.input_size, pretrained=own.pretrained)


SPEC = ModelSpec(
    name="market",
    pretrained=dinov2.PRETRAINED,
    network=_network,
    input_size=dinov2.SIZES[dinov2.TWO_VIEWS],
    recipe=LinearProbe(),
    choices={"backbone": (*dinov2.SIZES, ANY_TIMM)},
    adapt=_with_backbone,
)
