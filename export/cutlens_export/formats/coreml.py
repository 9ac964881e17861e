"""A Core ML classifier, as an ML Program. It converts on Linux too, but runs only on macOS."""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import coremltools
import numpy as np
import torch
from coremltools.optimize import coreml as compression
from PIL import Image
from torch import Tensor, nn

from cutlens_export.deployment import Deployment
from cutlens_export.formats.base import METADATA_KEY, Format, Opened, Save
from cutlens_export.graph import OUTPUT_NAMES, DeployedGraph
from cutlens_export.manifest import PROBABILITIES
from cutlens_export.quiet import quietly
from cutlens_export.verdict import Outputs
from cutlens_training.errors import CheckFailedError
from cutlens_training.photos.framing import Pixels
from cutlens_training.progress import note

_INPUT, _LABEL = "image", "classLabel"
_CAN_RUN = sys.platform == "darwin"
_BULK = {"batch_norm", "relu", "prelu", "max_pool", "concat", "add", "mul", "sigmoid", "gather"}
_LEAST_HALVED_WEIGHTS = {"conv": 100, "linear": 1_000_000}


class _OnImages(nn.Module):
    def __init__(self, graph: DeployedGraph) -> None:
        super().__init__()
        self.deployed = graph

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.deployed.on_images(images)


def _convert(deployment: Deployment, precisions: Sequence[str]) -> Iterator[tuple[str, Save]]:
    labels, size = deployment.run.settings.task.label_names, deployment.graph.input_size
    example = torch.zeros(1, 3, size, size)
    with quietly():
        exported = torch.export.export(_OnImages(deployment.graph).eval(), (example,))
        program = coremltools.convert(
            exported.run_decompositions({}),
            convert_to="milinternal",
            inputs=[coremltools.ImageType(_INPUT, example.shape, scale=1 / 255)],
            outputs=[coremltools.TensorType(name, dtype=np.float32) for name in OUTPUT_NAMES],
            minimum_deployment_target=coremltools.target.iOS16,
            pass_pipeline=coremltools.PassPipeline.EMPTY,
            compute_precision=coremltools.precision.FLOAT32,
        )
        # A classifier gains one output, and coremltools 9.0 then reads past this list's end.
        program.functions["main"].output_types = None
        model = coremltools.convert(
            program,
            inputs=[coremltools.ImageType(_INPUT, example.shape, scale=1 / 255)],
            classifier_config=coremltools.ClassifierConfig(
                labels, predicted_probabilities_output=PROBABILITIES
            ),
            minimum_deployment_target=coremltools.target.iOS16,
            compute_precision=coremltools.transform.FP16ComputePrecision(_takes_float16),
        )
    for precision in precisions:
        note(f"Exporting {deployment.run.path} as {precision}")
        with quietly():
            converted = _with_int8_weights(model) if precision == "int8" else model
        _check_structure(converted.get_spec(), labels, size)
        yield precision, partial(_save, converted)


def _takes_float16(operation: Any) -> bool:
    """The network's bulk. The scores are ratios of small means, which float16 would coarsen."""
    if operation.op_type in _LEAST_HALVED_WEIGHTS:
        return math.prod(operation.weight.shape) >= _LEAST_HALVED_WEIGHTS[operation.op_type]
    is_map = operation.outputs and len(shape := operation.outputs[0].shape) == 4 and shape[1] > 3
    return bool(is_map) and operation.op_type in _BULK


def _with_int8_weights(model: Any) -> Any:
    per_channel = compression.OpLinearQuantizerConfig(mode="linear_symmetric")
    config = compression.OptimizationConfig(op_type_configs={"conv": per_channel})
    return compression.linear_quantize_weights(model, config)


def _check_structure(spec: Any, labels: list[str], size: int) -> None:
    description = spec.description
    [image] = (each.type.imageType for each in description.input)
    checks = {
        "an RGB image input": (image.width, image.height, image.colorSpace)
        == (size, size, image.RGB),
        "its class labels": _labels_of(spec) == labels,
        "its scores": {each.name for each in description.output} >= set(OUTPUT_NAMES[1:]),
    }
    if missing := [name for name, present in checks.items() if not present]:
        raise CheckFailedError(f"Export refused: the Core ML model lacks {', '.join(missing)}")


def _labels_of(spec: Any) -> list[str]:
    [block] = spec.mlProgram.functions["main"].block_specializations.values()
    return [
        label.immediateValue.tensor.strings.values[0]
        for operation in block.operations
        if operation.type == "classify"
        for label in operation.inputs["classes"].arguments[0].value.immediateValue.list.values
    ]


def _save(model: Any, path: Path, metadata: str) -> None:
    model.user_defined_metadata[METADATA_KEY] = metadata
    model.save(str(path))
    (path / "executorch_debug_handle_mapping.json").unlink(missing_ok=True)


def _open(path: Path) -> Opened:
    model = coremltools.models.MLModel(str(path), skip_model_load=not _CAN_RUN)
    labels = _labels_of(model.get_spec())

    def run(pixels: Pixels) -> Outputs:
        found = model.predict({_INPUT: Image.fromarray(pixels)})
        found[PROBABILITIES] = [found[f"{_LABEL}_probs"][label] for label in labels]
        return {name: np.asarray(found[name], np.float32).ravel() for name in OUTPUT_NAMES}

    return Opened(model.user_defined_metadata[METADATA_KEY], run if _CAN_RUN else None)


FORMATS = (
    Format(
        suffix=".mlpackage",
        # int8 is never chosen unasked where it can't be checked.
        precisions={
            "auto": ("int8", "fp16") if _CAN_RUN else ("fp16",),
            "int8": ("int8",),
            "fp16": ("fp16",),
        },
        convert=_convert,
        open=_open,
        is_folder=True,
    ),
)
