"""The deployed graph: uint8 RGB in, and every number that a verdict needs out."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from cutlens_core.bundle.manifest import HEAT_MAP, PROBABILITIES, Output, Outputs
from cutlens_core.photos.preprocessing import Pixels
from cutlens_training.models.base import Classifier, to_unit_range
from cutlens_training.models.heat_map import answer_and_heat_map
from cutlens_training.models.light import Quality

# Picks the top label's likeness without a jump at a tie, which would fail the probe elsewhere.
_OUT_OF_THE_RUNNING = 5


class DeployedGraph(nn.Module):
    def __init__(self, model: Classifier, input_size: int) -> None:
        super().__init__()
        self.model = model
        # The last map gets this one reader: with two, ExecuTorch 1.5 mixes up its int8 layout.
        self.place_by_place = model.place_by_place()
        self.input_size = input_size
        scores = ("confidence", "distance", *Quality._fields)
        self.output_names = (PROBABILITIES, HEAT_MAP, *scores, *["likeness"] * bool(model.likeness))
        self.eval()

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.on_images(to_unit_range(pixels))

    def on_images(self, images: Tensor) -> tuple[Tensor, ...]:
        quality = self.model.meter(images)
        features = self.model.forward_features(images, quality.brightness)
        probabilities, heat_map = answer_and_heat_map(self.model, self.place_by_place, features)
        model, confidence = self.model, probabilities.amax(1)
        scores = [confidence, model.familiarity(features.middle), *(q.flatten() for q in quality)]
        if model.likeness:
            to_each = model.likeness(model.embedding(features.middle, features.pooled))
            behind = confidence[:, None] - probabilities
            scores.append((to_each - _OUT_OF_THE_RUNNING * behind).amax(1))
        return probabilities, heat_map, *scores

    def example_input(self) -> Tensor:
        return torch.zeros(1, self.input_size, self.input_size, 3, dtype=torch.uint8)

    @torch.no_grad()
    def describe_outputs(self) -> tuple[Output, ...]:
        named = zip(self.output_names, self(self.example_input()), strict=True)
        return tuple(Output(name=name, shape=tuple(tensor.shape)) for name, tensor in named)

    def infer(self, pixels: Pixels) -> Outputs:
        return infer_with(self, self.output_names, pixels)


@torch.no_grad()
def infer_with(
    graph: Callable[[Tensor], Sequence[Tensor]], names: Sequence[str], pixels: Pixels
) -> Outputs:
    named = zip(names, graph(torch.from_numpy(pixels)[None]), strict=True)
    return {name: tensor.numpy().ravel() for name, tensor in named}
