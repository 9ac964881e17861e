"""The feed study's model: ResNet18 with CBAM's channel attention, and no spatial attention."""

import timm
from torch import Tensor, nn
from torch.nn import functional

from cutlens_training.models import resnet18
from cutlens_training.models.base import Classifier, ModelSpec, Weights
from cutlens_training.models.gates import open_gate
from cutlens_training.models.light import spatial_mean
from cutlens_training.models.pretrained import start_from
from cutlens_training.models.recipes import FineTuning

_REDUCTION = 16


class ChannelAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(channels, channels // _REDUCTION, 1, bias=False)
        self.widen = nn.Conv2d(channels // _REDUCTION, channels, 1, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        # As a pooling, because XNNPACK has no `amax`.
        whole = [int(side) for side in maps.shape[2:]]
        highest = functional.max_pool2d(maps, whole, stride=whole)
        # The second layer is linear, so one pass of the sum equals the sum of two passes.
        narrowed = self.narrow(spatial_mean(maps)).relu() + self.narrow(highest).relu()
        return maps * self.widen(narrowed).sigmoid()


class CamResNet18(Classifier):
    def __init__(self, label_count: int, pretrained: Weights | None, attention: str) -> None:
        super().__init__(128 + 256, 512, label_count)
        self.backbone = timm.create_model("resnet18", features_only=True)
        start_from(self.backbone, pretrained)
        self.dropout = nn.Dropout(0.5)
        first, last = ChannelAttention(64), ChannelAttention(512)
        self.first = first if attention in ("first", "both") else nn.Identity()
        self.last = last if attention in ("last", "both") else nn.Identity()
        if self.first is first:
            open_gate(first.widen, self.backbone.get_submodule("bn1"))
        nn.init.zeros_(last.widen.weight)

    def stages(self, normalised: Tensor) -> list[Tensor]:
        part = self.backbone.get_submodule
        stem = self.first(part("act1")(part("bn1")(part("conv1")(normalised))))
        second = part("layer2")(part("layer1")(part("maxpool")(stem)))
        third = part("layer3")(second)
        return [second, third, self.last(part("layer4")(third))]


SPEC = ModelSpec(
    name="cam-resnet18",
    pretrained=resnet18.SPEC.pretrained,
    network=CamResNet18,
    input_size=224,
    recipe=FineTuning(learning_rate=2e-4, epochs=14, batch_size=16, patch_share=1, max_turn=15),
    choices={"attention": ("both", "first", "last", "none")},
)
