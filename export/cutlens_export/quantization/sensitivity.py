"""Finding the few layers that int8 hurts most, so that they can stay in float.

One channel with a huge range is enough to coarsen a whole tensor, and MobileNets have some.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule, Interpreter, Node

from cutlens_export.graph import DeployedGraph
from cutlens_export.quantization.nodes import ADDITIONS, is_convolution, is_in_backbone
from cutlens_export.quantization.rounding import round_weights

_aten = torch.ops.aten
_FUSED_AFTER = (_aten.batch_norm.default, _aten.relu.default, _aten.relu_.default)


@dataclass(frozen=True)
class Layer:
    name: str
    noise: float  # The variance that rounding it adds to the logits, relative to their own.
    weights: int
    multiplications: int
    weight_name: str | None = None


@torch.no_grad()
def measure_layers(graph: DeployedGraph, photos: Tensor) -> list[Layer]:
    """Rounds one layer at a time."""
    module = torch.export.export(graph, (photos,)).module()
    exact = _centred_logits(module(photos))
    layers = []
    for node in filter(is_in_backbone, module.graph.nodes):
        if is_convolution(node) or node.target in ADDITIONS:
            error = _centred_logits(_RoundingOneLayer(module, node).run(photos)) - exact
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


def _centred_logits(outputs: tuple[Tensor, ...]) -> Tensor:
    logits = outputs[0].clamp(min=1e-30).log()
    return logits - logits.mean(1, keepdim=True)
