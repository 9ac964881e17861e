"""What every model provides: a network, its pretrained start and its recipe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from cutlens_core.errors import InputError
from cutlens_core.photos.preprocessing import Fit
from cutlens_training.models.familiarity import Familiarity
from cutlens_training.models.light import LightMeter, spatial_mean
from cutlens_training.models.likeness import Likeness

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
    # A transformer's activations vary too much for fixed ranges.
    quantizes_dynamically = False

    def __init__(self, middle_count: int, feature_count: int, label_count: int) -> None:
        super().__init__()
        self.meter = LightMeter()
        self.dropout: nn.Module = nn.Identity()
        self.facts: dict[str, str] = {}  # What fitting chose, for the report.
        self.head = nn.Linear(feature_count, label_count)
        self.familiarity = Familiarity(middle_count)
        self.likeness: Likeness | None = None  # Set when training ends. Run format 1 has none.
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

    def advance(self, progress: float) -> bool:
        """Called before each step of training. True if the network's structure changed."""
        return False

    def load_weights(self, weights: Weights) -> None:
        """Takes a finished run's weights, for inference."""
        own = {
            key.removeprefix("likeness."): tensor
            for key, tensor in weights.items()
            if key.startswith("likeness.")
        }
        self.likeness = Likeness(self.head.out_features, **own) if own else None
        self.load_state_dict(weights)

    def embedding(self, middle: Tensor, pooled: Tensor) -> Tensor:
        """What likeness compares. The last map can have no second reader: see DeployedGraph."""
        return middle

    def forward_features(self, images: Tensor, brightness: Tensor | None = None) -> Features:
        if brightness is None:
            brightness = self.meter.brightness(self.meter.grey(images))
        # One gain for all three channels: exposure matters less, and colour stays.
        gain = _STANDARD_BRIGHTNESS / brightness.clamp(min=0.02)
        return self.features_of(images * (gain / self.std) - self.mean / self.std)

    def features_of(self, normalised: Tensor) -> Features:
        maps = self.stages(normalised)
        *middle, pooled = (spatial_mean(each).flatten(1) for each in maps)
        return Features(torch.cat(middle, 1), maps[-1], pooled)

    def logits(self, pooled: Tensor) -> Tensor:
        return self.head(self.dropout(pooled))

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(self.forward_features(images).pooled)

    def place_by_place(self) -> nn.Conv2d:
        """The head as a convolution, which gives each place of the last map its own logits."""
        head = self.head
        layer = nn.Conv2d(head.in_features, head.out_features, 1, device=head.weight.device)
        layer.load_state_dict({"weight": head.weight[:, :, None, None], "bias": head.bias})
        return layer

    def answer_logits(self, features: Features, place_logits: Tensor) -> Tensor:
        """The same as `logits`. A linear head's are the places' mean."""
        return spatial_mean(place_logits).flatten(1)


class Labelled(NamedTuple):
    features: Tensor
    labels: Tensor


class SolvedClassifier(Classifier):
    """Its backbone stays as it is, and the rest is computed from the pooled features."""

    def solve(self, training: Labelled, validation: Labelled) -> None:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Recipe:
    learning_rate: float
    epochs: int
    batch_size: int = 32
    # The heads start at zero, and at the backbone's rate a short training ends before they fit.
    head_rate_scale: float = 1
    weight_decay: float = 0.05
    # A small folder gets more epochs, up to this many steps.
    min_steps: int = 120
    # Most epochs see patches of this share of the input's side, at the input's own scale.
    patch_share: float = 2 / 3
    # Pretrained parts that stay as they are. The first layers cost most, and learn least.
    frozen: tuple[str, ...] = ()
    max_turn: float = 0  # In degrees, on top of flips and quarter turns.


@dataclass(frozen=True, kw_only=True)
class SolvedRecipe:
    epochs: int
    max_rows: int  # Photos times epochs. Solving takes memory in its square.


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    name: str
    pretrained: str  # A repository on the Hugging Face hub, or torchvision's URL.
    network: Callable[..., Classifier]  # Takes the label count, the weights, and each choice.
    input_size: int
    recipe: Recipe | SolvedRecipe | None  # None for a head that is cross-validated.
    fit: Fit = "crop"  # For a task that doesn't name one.
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Defaults first.
    caution: str | None = None

    def settle(self, asked: Mapping[str, object]) -> dict[str, str]:
        """A value for every choice."""
        settled = {name: values[0] for name, values in self.choices.items()}
        for name, value in asked.items():
            key, chosen = name.strip().lower().replace("-", "_"), str(value).strip().lower()
            if chosen not in self.choices.get(key, ()):
                known = "; ".join(f"{n}={'|'.join(values)}" for n, values in self.choices.items())
                raise InputError(
                    f"{self.name} has no setting {name}={value}; it has {known or 'none'}"
                )
            settled[key] = chosen
        return settled

    def build(
        self,
        label_count: int,
        pretrained: Weights | None,
        asked: Mapping[str, object] | None = None,
    ) -> Classifier:
        return self.network(label_count, pretrained, **self.settle(asked or {}))
