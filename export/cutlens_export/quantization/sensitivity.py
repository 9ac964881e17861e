"""Finding the few layers that int8 hurts most, so that they can stay in float.

One channel with a huge range is enough to coarsen a whole tensor, and MobileNets have some.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule, Interpreter, Node

from cutlens_export.quantization.nodes import ADDITIONS, is_convolution, is_in_backbone
from cutlens_export.quantization.rounding import round_weights

_FUSED_AFTER = (torch.ops.aten.relu.default, torch.ops.aten.relu_.default)
_PHOTOS = 6


@dataclass(frozen=True)
class Layer:
    name: str
    noise: float  # The variance that rounding it adds to the heat map, relative to its own.
    weights: int
    multiplications: int
    weight_name: str | None = None


@torch.no_grad()
def measure_layers(module: GraphModule, photos: Iterable[Tensor]) -> list[Layer]:
    """Rounds one layer at a time. `module` has its batch norms folded."""
    few = list(islice(photos, _PHOTOS))
    exact = _heat_maps(module, few)
    layers = []
    for node in filter(is_in_backbone, module.graph.nodes):
        if is_convolution(node) or node.target in ADDITIONS:
            error = _heat_maps(_RoundingOneLayer(module, node).run, few) - exact
            noise = error.square().mean() / exact.square().mean().clamp(min=1e-12)
            weights = node.all_input_nodes[1].meta["val"].numel() if is_convolution(node) else 0
            weight_name = str(node.all_input_nodes[1].target) if weights else None
            places = node.meta["val"].shape[2:].numel()
            layers.append(Layer(node.name, noise.item(), weights, weights * places, weight_name))
    return layers


class _RoundingOneLayer(Interpreter):
    def __init__(self, module: GraphModule, layer: Node) -> None:
        super().__init__(module)
        self._layer = self._last = layer
        while len(users := list(self._last.users)) == 1 and users[0].target in _FUSED_AFTER:
            self._last = users[0]

    def run_node(self, n: Node) -> Any:
        if n is self._layer:
            (first, second, *rest), options = self.fetch_args_kwargs_from_env(n)
            round_second = round_weights if is_convolution(n) else _round_activations
            rounded = (_round_activations(first), round_second(second), *rest)
            result = self.call_function(n.target, rounded, options)
        else:
            result = super().run_node(n)
        return _round_activations(result) if n is self._last else result


def _round_activations(tensor: Tensor) -> Tensor:
    step = ((tensor.max().clamp(min=0) - tensor.min().clamp(max=0)) / 255).clamp(min=1e-9)
    return (tensor / step).round() * step


def _heat_maps(run: Callable[[Tensor], Sequence[Tensor]], photos: list[Tensor]) -> Tensor:
    """Each place has its own logits, so a few photos show what many answers would."""
    return torch.cat([run(photo)[1] for photo in photos])
