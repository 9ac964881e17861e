"""Which layers a precision rounds, and which it keeps in float."""

from typing import NamedTuple

from cutlens_export.quantization.sensitivity import Layer

# For each precision that can be asked for, those to try, from the smallest to the most exact.
TRIED_IN_ORDER = {"auto": ("int8", "mixed", "fp32"), "int8": ("int8",), "fp32": ("fp32",)}
_MOST_WEIGHTS = 800_000


class Budget(NamedTuple):
    """What may stay in float, as shares of the backbone's."""

    weights: float
    multiplications: float


def float_layers(layers: list[Layer], budget: Budget) -> set[str]:
    """Best value first. Additions cost nothing, and their errors would last along a stage."""
    all_weights = sum(layer.weights for layer in layers)
    all_multiplications = sum(layer.multiplications for layer in layers)

    def value(layer: Layer) -> float:
        cost = layer.weights / all_weights + layer.multiplications / all_multiplications
        return layer.noise / (cost + 0.01)

    weights = min(_MOST_WEIGHTS, budget.weights * all_weights)
    multiplications, kept = budget.multiplications * all_multiplications, set()
    for layer in sorted(layers, key=value, reverse=True):
        if layer.weights <= weights and layer.multiplications <= multiplications:
            kept.add(layer.name)
            weights -= layer.weights
            multiplications -= layer.multiplications
    return kept
