"""Which layers a precision rounds, and which it keeps in float."""

from cutlens_export.quantization.sensitivity import Layer

# For each precision that can be asked for, those to try, from the smallest to the most exact.
TRIED_IN_ORDER = {"auto": ("int8", "mixed", "fp32"), "int8": ("int8",), "fp32": ("fp32",)}
# The relative noise allowed in the logits, and the most weights in float.
_BUDGETS = {"int8": (0.007, 500_000), "mixed": (0.002, 800_000)}


def float_layers(layers: list[Layer], precision: str) -> set[str]:
    noise, max_weights = _BUDGETS[precision]
    return layers_to_keep_in_float(layers, noise=noise, max_weights=max_weights)


def layers_to_keep_in_float(layers: list[Layer], *, noise: float, max_weights: int) -> set[str]:
    """Best value first, until the logits' relative noise is under `noise`."""
    all_weights = sum(layer.weights for layer in layers)
    all_multiplications = sum(layer.multiplications for layer in layers)

    def value(layer: Layer) -> float:
        cost = layer.weights / all_weights + layer.multiplications / all_multiplications
        return layer.noise / (cost + 0.01)

    kept, remaining = set(), sum(layer.noise for layer in layers)
    for layer in sorted(layers, key=value, reverse=True):
        if remaining > noise**2 and layer.weights <= max_weights:
            kept.add(layer.name)
            remaining -= layer.noise
            max_weights -= layer.weights
    return kept
