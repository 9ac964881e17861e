"""Write a checked .cutlens bundle, in int8 or fp32."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from torch import Tensor
from torch.fx import GraphModule

from cutlens_core.bundle import archive
from cutlens_core.bundle.engine import RUNTIME_VERSION, ExecuTorchEngine
from cutlens_core.bundle.manifest import Infer, Manifest, Metadata, Runtime
from cutlens_core.bundle.probe import make_probe, probe_pixels
from cutlens_core.verdicts.recogniser import load_bundle
from cutlens_export.conversion import Converted, Format, Opened
from cutlens_export.deployment import Deployment
from cutlens_export.lowering import at_precision, lower
from cutlens_export.quantization.plan import TRIED_IN_ORDER
from cutlens_export.source_graph import describe


def _convert(deployment: Deployment, precision: str) -> Converted:
    module = at_precision(deployment, precision)
    return as_bundle(module, deployment.graph.example_input(), deployment.graph.output_names)


def as_bundle(module: GraphModule, example: Tensor, output_names: Sequence[str]) -> Converted:
    program = lower(module, example)
    infer = ExecuTorchEngine(program, output_names).infer
    return Converted(infer, partial(_save, program, describe(module, program), infer))


def _save(program: bytes, source: str, infer: Infer, path: Path, metadata: Metadata) -> None:
    pixels = probe_pixels(metadata.input.size)
    members = {archive.MODEL_FILE: program, archive.PROBE_FILE: pixels.tobytes()}
    manifest = Manifest(
        **{name: getattr(metadata, name) for name in Metadata.model_fields},
        runtime=Runtime(version=RUNTIME_VERSION),
        probe=make_probe(pixels, infer),
        files={name: archive.checksum(data) for name, data in members.items()},
        source=source,
    )
    archive.write_bundle(archive.Bundle(manifest, *members.values()), path)


def _open(path: Path) -> Opened:
    recogniser = load_bundle(path)
    return Opened(recogniser.contract.model_dump_json(), recogniser.infer)


FORMATS = (
    Format(
        suffix=archive.SUFFIX,
        precisions=TRIED_IN_ORDER,
        convert=_convert,
        open=_open,
        takes_any_name=True,
    ),
)
