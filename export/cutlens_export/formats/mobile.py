"""Write a checked .cutlens bundle, in int8 or fp32."""

from functools import partial
from pathlib import Path

from cutlens_core.bundle import archive
from cutlens_core.bundle.engine import RUNTIME_VERSION, ExecuTorchEngine
from cutlens_core.bundle.manifest import Infer, Manifest, Metadata, Runtime
from cutlens_core.bundle.probe import make_probe, probe_pixels
from cutlens_core.verdicts.recogniser import load_bundle
from cutlens_export.conversion import Converted, Format, Opened
from cutlens_export.deployment import Deployment
from cutlens_export.lowering import build_program
from cutlens_export.quantization.plan import TRIED_IN_ORDER


def _convert(deployment: Deployment, precision: str) -> Converted:
    program = build_program(deployment, precision)
    infer = ExecuTorchEngine(program, deployment.graph.output_names).infer
    return Converted(infer, partial(_save, program, infer))


def _save(program: bytes, infer: Infer, path: Path, metadata: Metadata) -> None:
    pixels = probe_pixels(metadata.input.size)
    members = {archive.MODEL_FILE: program, archive.PROBE_FILE: pixels.tobytes()}
    manifest = Manifest(
        **dict(metadata),
        runtime=Runtime(version=RUNTIME_VERSION),
        probe=make_probe(pixels, infer),
        files={name: archive.checksum(data) for name, data in members.items()},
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
