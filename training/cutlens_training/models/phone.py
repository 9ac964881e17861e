"""The small, fast model: MobileNetV4-Conv-Small without its ImageNet head."""

import timm

from cutlens_training.models.base import Classifier, ModelSpec, Recipe, Weights
from cutlens_training.models.pretrained import start_from


class Phone(Classifier):
    def __init__(self, label_count: int, pretrained: Weights | None) -> None:
        super().__init__(64 + 96, 960, label_count)
        self.backbone = timm.create_model(
            "mobilenetv4_conv_small", features_only=True, out_indices=(2, 3, 4)
        )
        start_from(self.backbone, pretrained)


SPEC = ModelSpec(
    name="phone",
    pretrained="timm/mobilenetv4_conv_small.e2400_r224_in1k",
    build=Phone,
    input_size=192,
    recipe=Recipe(learning_rate=1e-3, epochs=45, min_steps=240),
)
