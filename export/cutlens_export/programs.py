"""A run as ExecuTorch programs, from the smallest and fastest to the most exact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from cutlens_export.deployment import Deployment
from cutlens_export.quiet import quietly
from cutlens_export.sensitivity import layers_to_keep_in_float, measure_layers
from cutlens_training.photos.framing import Pixels
from cutlens_training.progress import note
from cutlens_training.stress import stressed_in_turn

TRIED_IN_ORDER = {"auto": ("int8", "mixed", "fp32"), "int8": ("int8",), "fp32": ("fp32",)}
# For each precision: the relative noise allowed in the logits, and the most weights in float.
_BUDGETS = {"int8": (0.007, 500_000), "mixed": (0.002, 800_000)}
_SENSITIVITY_PHOTOS = 16


@dataclass(frozen=True)
class Plan:
    float_layers: set[str]
    int8_weights: set[str]


def programs(
    deployment: Deployment, precisions: Sequence[str], constants: dict[str, str] | None = None
) -> Iterator[tuple[str, bytes]]:
    """Each is built only when it is asked for."""
    with quietly():
        from cutlens_export import lowering, quantize

    graph = deployment.graph
    for precision, plan in quantization_plans(deployment, precisions):
        with quietly():
            module: torch.nn.Module = graph
            if plan:
                module = quantize.quantize(graph, calibration_photos(deployment), plan.float_layers)
            program = lowering.lower(module, graph.example_input(), constants)
        yield precision, program


def quantization_plans(
    deployment: Deployment, precisions: Sequence[str]
) -> Iterator[tuple[str, Plan | None]]:
    """None for a precision that quantizes nothing."""
    layers = None
    for precision in precisions:
        note(f"Exporting {deployment.run.path} as {precision}")
        if precision not in _BUDGETS:
            yield precision, None
            continue
        with quietly():
            photos = np.stack(list(islice(calibration_photos(deployment), _SENSITIVITY_PHOTOS)))
            layers = layers or measure_layers(deployment.graph, torch.from_numpy(photos))
        noise, max_weights = _BUDGETS[precision]
        in_float = layers_to_keep_in_float(layers, noise=noise, max_weights=max_weights)
        rounded = (layer.weight_name for layer in layers if layer.name not in in_float)
        yield precision, Plan(in_float, set(filter(None, rounded)))


def calibration_photos(deployment: Deployment) -> Iterator[Pixels]:
    """Training photos, every other one under other light, so that the ranges cover it."""
    for index, pixels in enumerate(deployment.photos("train")):
        yield stressed_in_turn(index // 2, pixels) if index % 2 else pixels
