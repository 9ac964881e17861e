"""Post-training int8 quantization for XNNPACK."""

import dataclasses
from collections.abc import Collection, Iterable

import torch
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import (
    XNNPACKQuantizer,
    get_symmetric_quantization_config,
)
from torch.fx import GraphModule, Node
from torchao.quantization.pt2e.observer import MinMaxObserver, PerChannelMinMaxObserver
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
from torchao.quantization.pt2e.quantizer.quantizer import Q_ANNOTATION_KEY

from cutlens_core.errors import CheckFailedError
from cutlens_core.photos.preprocessing import Pixels
from cutlens_export.graph import DeployedGraph
from cutlens_export.quantization.equalization import equalize
from cutlens_export.quantization.nodes import (
    exported,
    is_convolution,
    is_in_backbone,
)
from cutlens_export.quantization.plan import Budget, float_layers
from cutlens_export.quantization.rounding import correct_biases
from cutlens_export.quantization.sensitivity import measure_layers

_BUDGETS = {"int8": Budget(0.03, 0.12), "mixed": Budget(0.15, 0.5)}
_PHOTOS_MEASURED = 64
# Equalized weights can be small. But XNNPACK refuses a layer whose output's step is tiny against
# its inputs', as that of a ReLU that never fired would be.
_LEAST_WEIGHT_STEP, _LEAST_STEP = 2**-16, 2**-12


class _BackboneQuantizer(XNNPACKQuantizer):  # type: ignore[misc]
    """The head and the scores cost little, and stay in float."""

    def __init__(self, in_float: Collection[str]) -> None:
        super().__init__()
        self._in_float = in_float
        config = get_symmetric_quantization_config(is_per_channel=True)
        # The default observer clips rare large values, which these networks rely on.
        activations = dataclasses.replace(
            config.input_activation,
            observer_or_fake_quant_ctr=MinMaxObserver.with_args(eps=_LEAST_STEP),
        )
        weights = dataclasses.replace(
            config.weight,
            observer_or_fake_quant_ctr=PerChannelMinMaxObserver.with_args(eps=_LEAST_WEIGHT_STEP),
        )
        self.set_global(
            dataclasses.replace(
                config, input_activation=activations, output_activation=activations, weight=weights
            )
        )
        self.set_filter_function(self.wants)

    def wants(self, node: Node) -> bool:
        # Weights carry no module path, and go with the operator that uses them.
        return node.op == "get_attr" or (is_in_backbone(node) and node.name not in self._in_float)

    def annotate(self, model: GraphModule) -> GraphModule:
        # int8 spreads past the filter to any pooling, whose small means it would round coarsely.
        for node in super().annotate(model).graph.nodes:
            if not self.wants(node):
                node.meta.pop(Q_ANNOTATION_KEY, None)
        return model


@torch.no_grad()
def quantize(graph: DeployedGraph, calibration: Iterable[Pixels], precision: str) -> GraphModule:
    module, photos = exported(graph), [torch.from_numpy(pixels)[None] for pixels in calibration]
    equalize(module, photos[:_PHOTOS_MEASURED])
    in_float = float_layers(measure_layers(module, photos), _BUDGETS[precision])
    quantizer = _BackboneQuantizer(in_float)
    rounded = [
        node for node in module.graph.nodes if is_convolution(node) and quantizer.wants(node)
    ]
    correct_biases(module, rounded, photos[:_PHOTOS_MEASURED])
    observed = prepare_pt2e(module, quantizer)
    for photo in photos:
        observed(photo)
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
    observed = prepare_pt2e(exported(graph), quantizer)
    observed(graph.example_input())
    return convert_pt2e(observed)
