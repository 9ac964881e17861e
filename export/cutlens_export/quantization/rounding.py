"""What rounding a convolution's weights does to its outputs, and undoing the worst of it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule, Interpreter, Node

from cutlens_export.quantization.nodes import replace_tensor, tensor_of


def round_weights(weight: Tensor) -> Tensor:
    step = (weight.abs().amax((1, 2, 3), keepdim=True) / 127).clamp(min=1e-9)
    return (weight / step).round() * step


def correct_biases(module: GraphModule, convolutions: list[Node], photos: Sequence[Tensor]) -> None:
    """Inputs are seldom centred, so rounded weights shift a whole channel (Nagel et al. 2019)."""
    totals = {layer: torch.zeros(()) for layer in convolutions if len(layer.all_input_nodes) == 3}

    class SummingInputs(Interpreter):
        def run_node(self, n: Node) -> Any:
            if n in totals:
                totals[n] = totals[n] + self.env[n.all_input_nodes[0]]
            return super().run_node(n)

    for photo in photos:
        SummingInputs(module).run(photo)
    for layer, total in totals.items():
        weight, bias = (tensor_of(module, each) for each in layer.args[1:3])
        shift = torch.ops.aten.conv2d(total, round_weights(weight) - weight, None, *layer.args[3:])
        replace_tensor(module, layer.args[2], bias - shift.mean((0, 2, 3)) / len(photos))
