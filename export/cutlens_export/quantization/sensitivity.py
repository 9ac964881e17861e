"""What rounding each tensor to int8 costs, so that the worst few can stay in float.

One channel with a huge range is enough to coarsen a whole tensor, and MobileNets have some.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

from cutlens_export.quantization.nodes import RELUS, run_watching
from cutlens_export.quantization.rounding import round_weights

_DIRECTIONS = 2


class Layer(NamedTuple):
    name: str
    weights: int
    multiplications: int


class Rounding(NamedTuple):
    """Of one tensor, which stays exact only if every layer that reads or writes it is in float."""

    layers: frozenset[Layer]
    noise: float  # The variance that it adds to the heat map, whose peak is 1.


def measure_roundings(
    module: GraphModule, convolutions: list[Node], photos: Sequence[Tensor]
) -> list[Rounding]:
    """To first order, so one backward pass serves every tensor. Batch norms are folded."""
    layers = _layers_by_tensor(convolutions)
    steps = _steps(module, [node for node in layers if node.op != "get_attr"], photos)
    amounts = {node: torch.zeros((), requires_grad=True) for node in layers}

    def nudge(node: Node, value: Any) -> Any:
        if node not in amounts:
            return value
        step = steps.get(node)
        rounded = round_weights(value) if step is None else (value / step).round() * step
        return value + amounts[node] * (rounded - value).detach()

    generator, squares = torch.Generator().manual_seed(0), []
    for photo in photos:
        with torch.enable_grad():
            heat_map = run_watching(module, photo, nudge)[1]
        for _ in range(_DIRECTIONS):
            direction = torch.randn(heat_map.shape, generator=generator)
            direction /= direction.norm() * heat_map.detach().abs().max().clamp(min=1e-6)
            moves = torch.autograd.grad(
                heat_map, [*amounts.values()], direction, True, materialize_grads=True
            )
            squares.append(torch.stack(moves).square())
    noises = torch.stack(squares).mean(0).tolist()
    return [Rounding(frozenset(own), n) for own, n in zip(layers.values(), noises, strict=True)]


def _layers_by_tensor(convolutions: list[Node]) -> dict[Node, list[Layer]]:
    layers = defaultdict(list)
    for node in convolutions:
        source, weight, *_ = node.all_input_nodes
        count, places = weight.meta["val"].numel(), node.meta["val"].shape[2:].numel()
        is_fused = len(users := list(node.users)) == 1 and users[0].target in RELUS
        for tensor in (source, weight, users[0] if is_fused else node):
            layers[tensor].append(Layer(node.name, count, count * places))
    return layers


@torch.no_grad()
def _steps(module: GraphModule, nodes: list[Node], photos: Sequence[Tensor]) -> dict[Node, float]:
    ranges = dict.fromkeys(nodes, (0.0, 1e-6))

    def widen(node: Node, value: Any) -> Any:
        if node in ranges:
            low, high = ranges[node]
            ranges[node] = min(low, value.min().item()), max(high, value.max().item())
        return value

    for photo in photos:
        run_watching(module, photo, widen)
    return {node: (high - low) / 255 for node, (low, high) in ranges.items()}
