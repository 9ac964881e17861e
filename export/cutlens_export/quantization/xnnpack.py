"""Post-training int8 quantization for XNNPACK."""

import dataclasses
from collections.abc import Collection, Iterable

import torch
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import (
    XNNPACKQuantizer,
    get_symmetric_quantization_config,
)
from torch.fx import GraphModule, Node
from torchao.quantization.pt2e.observer import MinMaxObserver
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
from torchao.quantization.pt2e.quantizer.quantizer import Q_ANNOTATION_KEY

from cutlens_core.errors import CheckFailedError
from cutlens_core.photos.preprocessing import Pixels
from cutlens_export.graph import DeployedGraph
from cutlens_export.quantization.sensitivity import is_convolution, is_in_backbone


class _BackboneQuantizer(XNNPACKQuantizer):  # type: ignore[misc]
    """The head and the scores cost little, and stay in float."""

    def __init__(self, float_layers: Collection[str]) -> None:
        super().__init__()
        self._float_layers = float_layers
        config = get_symmetric_quantization_config(is_per_channel=True)
        # The default observer clips rare large values, which these networks rely on.
        activations = dataclasses.replace(
            config.input_activation, observer_or_fake_quant_ctr=MinMaxObserver.with_args(eps=2**-12)
        )
        self.set_global(
            dataclasses.replace(config, input_activation=activations, output_activation=activations)
        )
        self.set_filter_function(self.wants)

    def wants(self, node: Node) -> bool:
        # Weights carry no module path, and go with the operator that uses them.
        return node.op == "get_attr" or (
            is_in_backbone(node) and node.name not in self._float_layers
        )

    def annotate(self, model: GraphModule) -> GraphModule:
        # int8 spreads past the filter to any pooling, whose small means it would round coarsely.
        for node in super().annotate(model).graph.nodes:
            if not self.wants(node):
                node.meta.pop(Q_ANNOTATION_KEY, None)
        return model


@torch.no_grad()
def quantize(
    graph: DeployedGraph, calibration: Iterable[Pixels], float_layers: Collection[str]
) -> GraphModule:
    quantizer = _BackboneQuantizer(float_layers)
    observed = prepare_pt2e(
        torch.export.export(graph, (graph.example_input(),)).module(), quantizer
    )
    for pixels in calibration:
        observed(torch.from_numpy(pixels)[None])
    quantized = convert_pt2e(observed)
    # The quantizer passes over what it doesn't match without a word.
    for node in filter(is_convolution, quantized.graph.nodes):
        if quantizer.wants(node) and "dequantize" not in str(node.all_input_nodes[1].target):
            raise CheckFailedError(f"leaves {node.name} unquantized")
    return quantized


@torch.no_grad()
def quantize_dynamically(graph: DeployedGraph) -> GraphModule:
    """The backbone's linear layers. XNNPACK finds each token's range as it runs."""
    config = get_symmetric_quantization_config(is_per_channel=True, is_dynamic=True)
    quantizer = XNNPACKQuantizer().set_operator_type(torch.ops.aten.linear.default, config)
    quantizer.set_filter_function(lambda node: node.op == "get_attr" or is_in_backbone(node))
    example = graph.example_input()
    observed = prepare_pt2e(torch.export.export(graph, (example,)).module(), quantizer)
    observed(example)
    return convert_pt2e(observed)
