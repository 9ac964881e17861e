"""Turning a graph into an ExecuTorch program whose heavy work runs in XNNPACK."""

import re

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from torch import Tensor, nn
from torch.fx import GraphModule

from cutlens_core.errors import CheckFailedError
from cutlens_export.deployment import Deployment
from cutlens_export.quantization.nodes import exported
from cutlens_export.quantization.xnnpack import quantize, quantize_transformer

# The portable kernels for these give the right answer, tens of times more slowly.
_HEAVY = re.compile(r"conv|linear|mm$|matmul|pool|batch_norm|attention")


def build_program(
    deployment: Deployment, precision: str, constants: dict[str, str] | None = None
) -> bytes:
    return lower(at_precision(deployment, precision), deployment.graph.example_input(), constants)


def at_precision(deployment: Deployment, precision: str) -> GraphModule:
    graph = deployment.graph
    if precision == "fp32":
        return exported(graph)
    if graph.model.quantizes_dynamically:
        return quantize_transformer(graph, deployment.calibration_photos())
    return quantize(graph, deployment.calibration_photos(), precision)


def lower(graph: nn.Module, example: Tensor, constants: dict[str, str] | None = None) -> bytes:
    traced = torch.export.export(graph, (example,))
    traced.graph.eliminate_dead_code()
    program = to_edge_transform_and_lower(
        traced, partitioner=[XnnpackPartitioner()], constant_methods=constants
    ).to_executorch()
    plan = next(p for p in program.executorch_program.execution_plan if p.name == "forward")
    left = sorted({operator.name for operator in plan.operators if _HEAVY.search(operator.name)})
    if left or not plan.delegates:
        raise CheckFailedError(
            f"would be far too slow: XNNPACK did not take {', '.join(left) or 'any operator'}"
        )
    return program.buffer
