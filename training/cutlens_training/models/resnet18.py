"""Plain ResNet18, the model that the studies compare theirs with."""

from functools import partial

import timm
import torch
from torch import Tensor

from cutlens_training.models.base import Classifier, ModelSpec, Recipe, Weights
from cutlens_training.models.pretrained import start_from


class ResNet18(Classifier):
    def __init__(self, label_count: int, pretrained: Weights | None) -> None:
        super().__init__(512, label_count)
        self.backbone = timm.create_model("resnet18", num_classes=0)
        start_from(self.backbone, pretrained)

    def feature_map(self, normalised: Tensor) -> Tensor:
        return self.backbone.forward_features(normalised)


SPEC = ModelSpec(
    name="resnet18",
    pretrained="timm/resnet18.tv_in1k",
    build=ResNet18,
    input_size=224,
    recipe=Recipe(
        optimizer=partial(torch.optim.SGD, lr=0.01, momentum=0.9, weight_decay=5e-4), epochs=8
    ),
)
