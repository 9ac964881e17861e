"""The deployed graph: uint8 RGB in, and every number that a verdict needs out."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from cutlens_core.bundle.manifest import HEAT_MAP, PROBABILITIES, Output, Outputs
from cutlens_core.photos.preprocessing import Pixels
from cutlens_training.models.base import Classifier, to_unit_range
from cutlens_training.models.heat_map import answer_and_heat_map
from cutlens_training.models.light import Quality

OUTPUT_NAMES = (PROBABILITIES, HEAT_MAP, "confidence", "distance", *Quality._fields)


class DeployedGraph(nn.Module):
    def __init__(self, model: Classifier, input_size: int) -> None:
        super().__init__()
        self.model = model
        # The last map gets this one reader: with two, ExecuTorch 1.5 mixes up its int8 layout.
        self.place_by_place = model.place_by_place()
        self.input_size = input_size
        self.eval()

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.on_images(to_unit_range(pixels))

    def on_images(self, images: Tensor) -> tuple[Tensor, ...]:
        quality = self.model.meter(images)
        features = self.model.forward_features(images, quality.brightness)
        probabilities, heat_map = answer_and_heat_map(self.model, self.place_by_place, features)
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

    def infer(self, pixels: Pixels) -> Outputs:
        return infer_with(self, pixels)


@torch.no_grad()
def infer_with(graph: Callable[[Tensor], Sequence[Tensor]], pixels: Pixels) -> Outputs:
    named = zip(OUTPUT_NAMES, graph(torch.from_numpy(pixels)[None]), strict=True)
    return {name: tensor.numpy().ravel() for name, tensor in named}
