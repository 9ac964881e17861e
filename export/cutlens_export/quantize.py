"""Post-training int8 quantization for XNNPACK."""

from collections.abc import Iterable

import torch
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import (
    XNNPACKQuantizer,
    get_symmetric_quantization_config,
)
from torch import nn
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

from cutlens_export.graph import DeployedGraph
from cutlens_training.errors import CheckFailedError
from cutlens_training.photos.framing import Pixels


@torch.no_grad()
def quantize(graph: DeployedGraph, calibration: Iterable[Pixels]) -> nn.Module:
    """Quantizes the backbone. The head and the scores cost little, and stay in float."""
    quantizer = XNNPACKQuantizer().set_global(
        get_symmetric_quantization_config(is_per_channel=True)
    )
    quantizer.set_filter_function(_is_in_backbone)
    observed = prepare_pt2e(
        torch.export.export(graph, (graph.example_input(),)).module(), quantizer
    )
    for pixels in calibration:
        observed(torch.from_numpy(pixels)[None])
    quantized = convert_pt2e(observed)
    _require_int8_weights(quantized)
    return quantized


def _require_int8_weights(quantized: torch.fx.GraphModule) -> None:
    """The quantizer passes over what it doesn't match without a word."""
    for node in quantized.graph.nodes:
        is_convolution = node.target is torch.ops.aten.conv2d.default and _is_in_backbone(node)
        if is_convolution and "dequantize" not in str(getattr(node.args[1], "target", "")):
            raise CheckFailedError(f"Export refused: {node.name} could not be quantized")


def _is_in_backbone(node: torch.fx.Node) -> bool:
    modules = node.meta.get("nn_module_stack", {}).values()
    # Weights carry no module path, and go with the operator that uses them.
    return node.op == "get_attr" or any(path.startswith("model.backbone") for path, _ in modules)
