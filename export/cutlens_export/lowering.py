"""Turning a graph into an ExecuTorch program whose heavy work runs in XNNPACK."""

import re

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from torch import Tensor, nn

from cutlens_training.errors import CheckFailedError

# The portable kernels for these give the right answer, tens of times more slowly.
_HEAVY = re.compile(r"conv|linear|mm$|matmul|pool|batch_norm|attention")


def lower(graph: nn.Module, example: Tensor, constants: dict[str, str] | None = None) -> bytes:
    exported = torch.export.export(graph, (example,))
    exported.graph.eliminate_dead_code()
    program = to_edge_transform_and_lower(
        exported, partitioner=[XnnpackPartitioner()], constant_methods=constants
    ).to_executorch()
    plan = next(p for p in program.executorch_program.execution_plan if p.name == "forward")
    left = sorted({operator.name for operator in plan.operators if _HEAVY.search(operator.name)})
    if left or not plan.delegates:
        raise CheckFailedError(
            f"Export refused: XNNPACK did not take {', '.join(left) or 'any operator'}, "
            "so the model would be far too slow on a phone"
        )
    return program.buffer
