"""What every model provides: a network, its pretrained start and its recipe."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

Weights = dict[str, Tensor]


def to_unit_range(pixels: Tensor) -> Tensor:
    """From uint8 photos (N, H, W, 3) to a network's input (N, 3, H, W)."""
    return pixels.to(torch.float32).permute(0, 3, 1, 2) * (1 / 255)


class Classifier(nn.Module):
    """Takes RGB from 0 to 1, and gives logits."""

    mean: Tensor
    inverse_std: Tensor

    def __init__(self, feature_count: int, label_count: int) -> None:
        super().__init__()
        self.head = nn.Linear(feature_count, label_count)
        mean, std = torch.tensor([IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD]).view(2, 1, 3, 1, 1)
        self.register_buffer("mean", mean.clone(), persistent=False)
        self.register_buffer("inverse_std", 1 / std, persistent=False)

    def feature_map(self, normalised: Tensor) -> Tensor:
        raise NotImplementedError

    def training_loss(self, features: Tensor, labels: Tensor) -> Tensor:
        """A model's own addition to cross-entropy."""
        return features.new_zeros(())

    def forward_features(self, images: Tensor) -> Tensor:
        return self.feature_map((images - self.mean) * self.inverse_std).mean((2, 3))

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.forward_features(images))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    optimizer: Callable[[Iterable[nn.Parameter]], torch.optim.Optimizer]
    epochs: int
    batch_size: int = 32
    # A small folder gets more epochs, up to this many steps.
    min_steps: int = 120


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    name: str
    pretrained: str  # A repository on the Hugging Face hub.
    build: Callable[[int, Weights | None], Classifier]
    input_size: int
    recipe: Recipe
