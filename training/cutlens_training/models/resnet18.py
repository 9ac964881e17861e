"""Plain ResNet18, the model that the studies compare theirs with."""

import timm

from cutlens_training.models.base import Classifier, ModelSpec, Weights
from cutlens_training.models.pretrained import start_from
from cutlens_training.models.recipes import FineTuning


class ResNet18(Classifier):
    def __init__(self, label_count: int, pretrained: Weights | None) -> None:
        super().__init__(128 + 256, 512, label_count)
        self.backbone = timm.create_model("resnet18", features_only=True, out_indices=(2, 3, 4))
        start_from(self.backbone, pretrained)


SPEC = ModelSpec(
    name="resnet18",
    pretrained="timm/resnet18.tv_in1k",
    network=ResNet18,
    input_size=224,
    recipe=FineTuning(
        learning_rate=5e-4, head_rate_scale=10, epochs=8, patch_share=4 / 7, frozen=("conv1", "bn1")
    ),
)
