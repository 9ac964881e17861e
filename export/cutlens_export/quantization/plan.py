"""Which layers a precision rounds, and which it keeps in float."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutlens_export.quantization.sensitivity import Layer, Rounding

# For each precision that can be asked for, those to try, from the smallest to the most exact.
TRIED_IN_ORDER = {"auto": ("int8", "mixed", "fp32"), "int8": ("int8",), "fp32": ("fp32",)}
_MOST_WEIGHTS = 800_000
# Between int8 and float, as a share of the budget.
_COST_OF_CONVERTING = 0.05


class Budget(NamedTuple):
    """What may stay in float, as shares of the backbone's."""

    weights: float
    multiplications: float


def layers_to_round(roundings: list[Rounding], budget: Budget) -> set[Layer]:
    """All but those that, best value first, fit the budget."""
    rounded = {layer for rounding in roundings for layer in rounding.layers}
    whole = _cost(rounded)
    left = np.minimum(whole * budget, (_MOST_WEIGHTS, np.inf))

    def value(layers: Set[Layer]) -> float:
        spared = sum(
            r.noise for r in roundings if r.layers & layers and r.layers & rounded <= layers
        )
        return float(spared / ((_cost(layers) / whole / budget).sum() + _COST_OF_CONVERTING))

    while True:
        choices = (rounding.layers & rounded for rounding in roundings)
        if not (fitting := [each for each in choices if each and (_cost(each) <= left).all()]):
            return rounded
        left -= _cost(best := max(fitting, key=value))
        rounded -= best


def _cost(layers: Set[Layer]) -> NDArray[np.int64]:
    return np.array([(layer.weights, layer.multiplications) for layer in layers]).sum(0)
