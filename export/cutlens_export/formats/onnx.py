"""Write a checked .onnx, in int8 or fp32."""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import onnxscript  # noqa: F401  (torch.onnx needs it, and its absence should be told now)
import onnxsim
import torch
from numpy.typing import NDArray
from onnxruntime import quantization

from cutlens_core.bundle.manifest import Metadata, Outputs
from cutlens_core.errors import CheckFailedError
from cutlens_core.photos.preprocessing import Pixels
from cutlens_export.conversion import METADATA_KEY, Converted, Format, Opened
from cutlens_export.deployment import Deployment
from cutlens_export.quantization.nodes import convolutions_of, exported
from cutlens_export.quantization.plan import TRIED_IN_ORDER, Budget, layers_to_round
from cutlens_export.quantization.sensitivity import PHOTOS_MEASURED, measure_roundings

_INPUT, _OPSET = "pixels", 18
# More than a bundle's, since the channels' ranges are not evened out first.
_BUDGETS = {"int8": Budget(0.45, 0.75), "mixed": Budget(0.7, 0.9)}


def _convert(deployment: Deployment, precision: str) -> Converted:
    program = torch.onnx.export(
        deployment.graph,
        (deployment.graph.example_input(),),
        input_names=[_INPUT],
        output_names=deployment.graph.output_names,
        opset_version=_OPSET,
        verbose=False,
    )
    assert program
    model, _ = onnxsim.simplify(program.model_proto)
    # The exporter's notes hold the paths of this machine's source files.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    if precision != "fp32":
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder, "int8.onnx")
            if deployment.graph.model.quantizes_dynamically:
                _quantize_dynamically(model, target)
            else:
                _quantize(model, target, deployment, precision)
            model = onnx.load(target)
    return Converted(_open(model.SerializeToString()).infer, partial(_save, model))


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, deployment: Deployment) -> None:
        self._feeds = ({_INPUT: pixels[None]} for pixels in deployment.calibration_photos())

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(self._feeds, None)


def _quantize_dynamically(model: onnx.ModelProto, target: Path) -> None:
    """The backbone's linear layers. The head's are Gemm nodes, and stay in float."""
    weights = {tensor.name for tensor in model.graph.initializer}
    nodes = [n.name for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    quantization.quantize_dynamic(
        model,
        target,
        ["MatMul"],
        per_channel=True,
        weight_type=quantization.QuantType.QUInt8,
        nodes_to_quantize=nodes,
    )


def _quantize(model: onnx.ModelProto, target: Path, deployment: Deployment, precision: str) -> None:
    module, few = (
        exported(deployment.graph),
        islice(deployment.calibration_photos(), PHOTOS_MEASURED),
    )
    photos = [torch.from_numpy(pixels)[None] for pixels in few]
    roundings = measure_roundings(module, convolutions_of(module), photos)
    weights = {layer.weight_name for layer in layers_to_round(roundings, _BUDGETS[precision])}
    nodes = [n.name for n in model.graph.node if n.op_type == "Conv" and n.input[1] in weights]
    if len(nodes) < len(weights):
        raise CheckFailedError("leaves some convolutions unquantized")
    quantization.quantize_static(
        model,
        target,
        _Calibration(deployment),
        op_types_to_quantize=["Conv"],
        nodes_to_quantize=nodes,
        per_channel=True,
        # Signed weights saturate on x86 processors without VNNI.
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QUInt8,
        extra_options={"WeightSymmetric": True},
    )


def _save(model: onnx.ModelProto, path: Path, metadata: Metadata) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata.model_dump_json()})
    onnx.checker.check_model(model)
    path.write_bytes(model.SerializeToString())


def _open(model: Path | bytes) -> Opened:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    names = [output.name for output in session.get_outputs()]

    def infer(pixels: Pixels) -> Outputs:
        values = session.run(names, {_INPUT: pixels[None]})
        return {name: each.ravel() for name, each in zip(names, values, strict=True)}

    return Opened(session.get_modelmeta().custom_metadata_map.get(METADATA_KEY), infer)


FORMATS = (Format(suffix=".onnx", precisions=TRIED_IN_ORDER, convert=_convert, open=_open),)
