"""ONNX, simplified, in float or with int8 convolutions."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import onnxscript  # noqa: F401  (torch.onnx needs it, and its absence should be told now)
import onnxsim
import torch
from numpy.typing import NDArray
from onnxruntime import quantization

from cutlens_export.deployment import Deployment
from cutlens_export.formats.base import METADATA_KEY, Format, Opened, Save
from cutlens_export.graph import OUTPUT_NAMES
from cutlens_export.programs import TRIED_IN_ORDER, calibration_photos, quantization_plans
from cutlens_export.quiet import quietly
from cutlens_export.verdict import Outputs
from cutlens_training.errors import CheckFailedError
from cutlens_training.photos.framing import Pixels

_INPUT, _OPSET = "pixels", 18


def _convert(deployment: Deployment, precisions: Sequence[str]) -> Iterator[tuple[str, Save]]:
    graph = deployment.graph
    with quietly():
        program = torch.onnx.export(
            graph,
            (graph.example_input(),),
            input_names=[_INPUT],
            output_names=OUTPUT_NAMES,
            opset_version=_OPSET,
            verbose=False,
        )
        assert program
        model, _ = onnxsim.simplify(program.model_proto)
    # The exporter's notes hold the paths of this machine's source files.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    for precision, plan in quantization_plans(deployment, precisions):
        with quietly():
            converted = _quantize(model, deployment, plan.int8_weights) if plan else model
        yield precision, partial(_save, converted)


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, deployment: Deployment) -> None:
        self._feeds = ({_INPUT: pixels[None]} for pixels in calibration_photos(deployment))

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(self._feeds, None)


def _quantize(model: onnx.ModelProto, deployment: Deployment, weights: set[str]) -> onnx.ModelProto:
    nodes = [n.name for n in model.graph.node if n.op_type == "Conv" and n.input[1] in weights]
    if len(nodes) < len(weights):
        raise CheckFailedError("Export refused: some convolutions could not be quantized")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, source)
        quantization.quantize_static(
            source,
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
        return onnx.load(target)


def _save(model: onnx.ModelProto, path: Path, metadata: str) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata})
    onnx.checker.check_model(model)
    path.write_bytes(model.SerializeToString())


def _open(path: Path) -> Opened:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def run(pixels: Pixels) -> Outputs:
        values = session.run(OUTPUT_NAMES, {_INPUT: pixels[None]})
        return {name: each.ravel() for name, each in zip(OUTPUT_NAMES, values, strict=True)}

    return Opened(session.get_modelmeta().custom_metadata_map[METADATA_KEY], run)


FORMATS = (Format(suffix=".onnx", precisions=TRIED_IN_ORDER, convert=_convert, open=_open),)
