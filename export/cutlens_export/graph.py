"""The deployed graph: uint8 RGB in, and every number that a verdict needs out."""

import torch
from torch import Tensor, nn

from cutlens_export.manifest import HEAT_MAP, PROBABILITIES, Output
from cutlens_export.verdict import Outputs
from cutlens_training.heat_map import PlaceByPlaceHead
from cutlens_training.light import Quality
from cutlens_training.models.base import Classifier, to_unit_range
from cutlens_training.photos.framing import Pixels

OUTPUT_NAMES = (PROBABILITIES, HEAT_MAP, "confidence", "distance", *Quality._fields)


class DeployedGraph(nn.Module):
    def __init__(self, model: Classifier, input_size: int) -> None:
        super().__init__()
        self.model = model
        # The last map gets this one reader: with two, ExecuTorch 1.5 mixes up its int8 layout.
        self.head = PlaceByPlaceHead(model.head)
        self.input_size = input_size
        self.eval()

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        images = to_unit_range(pixels)
        quality = self.model.meter(images)
        features = self.model.forward_features(images, quality.brightness)
        probabilities, heat_map = self.head(features.map)
        return (
            probabilities,
            heat_map,
            probabilities.amax(1),
            self.model.familiarity(features.middle),
            *(measure.flatten() for measure in quality),
        )

    def example_input(self) -> Tensor:
        return torch.zeros(1, self.input_size, self.input_size, 3, dtype=torch.uint8)

    @torch.no_grad()
    def describe_outputs(self) -> tuple[Output, ...]:
        named = zip(OUTPUT_NAMES, self(self.example_input()), strict=True)
        return tuple(Output(name=name, shape=tuple(tensor.shape)) for name, tensor in named)

    @torch.no_grad()
    def run(self, pixels: Pixels) -> Outputs:
        named = zip(OUTPUT_NAMES, self(torch.from_numpy(pixels)[None]), strict=True)
        return {name: tensor.numpy().ravel() for name, tensor in named}
