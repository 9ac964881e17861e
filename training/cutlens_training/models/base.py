"""What every model provides: a network, its pretrained start and its recipe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from cutlens_training.familiarity import Familiarity
from cutlens_training.light import LightMeter

Weights = dict[str, Tensor]

_STANDARD_BRIGHTNESS = 0.52


def to_unit_range(pixels: Tensor) -> Tensor:
    """From uint8 photos (N, H, W, 3) to a network's input (N, 3, H, W)."""
    return (pixels.to(torch.float32) * (1 / 255)).permute(0, 3, 1, 2)


class Features(NamedTuple):
    middle: Tensor  # The middle stages, pooled: what the photo is made of.
    map: Tensor  # The last stage, place by place.
    pooled: Tensor  # The last stage, pooled: what the head reads.


class Classifier(nn.Module):
    """Takes RGB from 0 to 1. A subclass gives it a `backbone`, which is what gets quantized."""

    backbone: nn.Module
    mean: Tensor
    std: Tensor

    def __init__(self, middle_count: int, feature_count: int, label_count: int) -> None:
        super().__init__()
        self.meter = LightMeter()
        self.head = nn.Linear(feature_count, label_count)
        self.familiarity = Familiarity(middle_count)
        # A random head's first gradients would only damage the pretrained features.
        nn.init.zeros_(self.head.weight)
        mean, std = torch.tensor([IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD]).view(2, 1, 3, 1, 1)
        self.register_buffer("mean", mean.clone(), persistent=False)
        self.register_buffer("std", std.clone(), persistent=False)

    def stages(self, normalised: Tensor) -> list[Tensor]:
        """The maps of the middle stages, then of the last."""
        return self.backbone(normalised)

    def training_loss(self, features: Tensor, labels: Tensor) -> Tensor:
        """A model's own addition to cross-entropy."""
        return features.new_zeros(())

    def forward_features(self, images: Tensor, brightness: Tensor | None = None) -> Features:
        if brightness is None:
            brightness = self.meter.brightness(self.meter.grey(images))
        # One gain for all three channels: exposure can't change the answer, and colour stays.
        gain = _STANDARD_BRIGHTNESS / brightness.clamp(min=0.02)
        maps = self.stages(images * (gain / self.std) - self.mean / self.std)
        *middle, pooled = (each.mean((2, 3), keepdim=True).flatten(1) for each in maps)
        return Features(torch.cat(middle, 1), maps[-1], pooled)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.forward_features(images).pooled)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    learning_rate: float
    epochs: int
    batch_size: int = 32
    weight_decay: float = 0.05
    # A small folder gets more epochs, up to this many steps.
    min_steps: int = 120
    # Most epochs see patches of this share of the input's side, at the input's own scale.
    patch_share: float = 2 / 3


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    name: str
    pretrained: str  # A repository on the Hugging Face hub.
    build: Callable[[int, Weights | None], Classifier]
    input_size: int
    recipe: Recipe
