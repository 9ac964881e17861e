"""A run as ExecuTorch programs, from the smallest and fastest to the most exact."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch

from cutlens_export.deployment import Deployment
from cutlens_export.quiet import quietly
from cutlens_export.sensitivity import layers_to_keep_in_float, measure_layers
from cutlens_training.photos.framing import Pixels
from cutlens_training.progress import note
from cutlens_training.stress import stressed_in_turn

# For each precision: the relative noise allowed in the logits, and the most weights in float.
_BUDGETS = {"int8": (0.007, 500_000), "mixed": (0.002, 800_000)}
_SENSITIVITY_PHOTOS = 16


def programs(deployment: Deployment, precisions: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Each is built only when it is asked for."""
    with quietly():
        from cutlens_export import lowering, quantize

    graph, layers = deployment.graph, None
    for precision in precisions:
        note(f"Exporting {deployment.run.path} as {precision}")
        with quietly():
            module: torch.nn.Module = graph
            if precision in _BUDGETS:
                photos = np.stack(list(islice(_calibration(deployment), _SENSITIVITY_PHOTOS)))
                layers = layers or measure_layers(graph, torch.from_numpy(photos))
                noise, max_weights = _BUDGETS[precision]
                in_float = layers_to_keep_in_float(layers, noise=noise, max_weights=max_weights)
                module = quantize.quantize(graph, _calibration(deployment), in_float)
            program = lowering.lower(module, graph.example_input())
        yield precision, program


def _calibration(deployment: Deployment) -> Iterator[Pixels]:
    """Training photos, every other one under other light, so that the ranges cover it."""
    for index, pixels in enumerate(deployment.photos("train")):
        yield stressed_in_turn(index // 2, pixels) if index % 2 else pixels
