"""`export mobile`: a run becomes a bundle, if the exported file passes its checks."""

from pathlib import Path
from typing import Literal

from cutlens_export.agreement import compare, objection
from cutlens_export.bundle import MODEL_FILE, PROBE_FILE, SUFFIX, Bundle, checksum, write_bundle
from cutlens_export.deployment import Deployment
from cutlens_export.engine import RUNTIME_VERSION, ExecuTorchEngine
from cutlens_export.evaluate import evaluate_outputs
from cutlens_export.manifest import BUNDLE_FORMAT, Manifest, Measured, Runtime
from cutlens_export.probe import make_probe, probe_pixels
from cutlens_export.programs import programs
from cutlens_export.quiet import quietly
from cutlens_export.recogniser import load_bundle
from cutlens_export.verdict import Outputs
from cutlens_training.errors import CheckFailedError
from cutlens_training.files import replacing, require_replaceable
from cutlens_training.progress import note
from cutlens_training.runs import Run

Precision = Literal["auto", "int8", "fp32"]
_TRIED_IN_ORDER = {"auto": ("int8", "mixed", "fp32"), "int8": ("int8",), "fp32": ("fp32",)}


def export_mobile(run: Run, out: Path, precision: Precision = "auto") -> Manifest:
    require_replaceable(out, SUFFIX)
    deployment = Deployment(run)
    with replacing(out) as temporary:
        reference = deployment.answers("val", deployment.graph.run)
        for candidate, program in programs(deployment, _TRIED_IN_ORDER[precision]):
            try:
                with quietly():
                    bundle = _build(deployment, candidate, program, reference)
                reason = objection(bundle.manifest.agreement)
            except RuntimeError as error:
                reason = f"does not run in ExecuTorch ({error})"
            if not reason:
                write_bundle(bundle, temporary)
                # The file as saved holds the checked program, by checksum, and passes its probe.
                load_bundle(temporary)
                return bundle.manifest
            note(f"Not keeping {candidate}: it {reason}")
        remedy = "; --precision auto moves to a safer one" if precision == "int8" else ""
        raise CheckFailedError(f"Export refused: {candidate} {reason}{remedy}")


def _build(
    deployment: Deployment, precision: str, program: bytes, reference: list[Outputs]
) -> Bundle:
    run, engine = deployment.run, ExecuTorchEngine(program, deployment.outputs)
    answers = {part: deployment.answers(part, engine.run) for part in run.results.scores}
    contract = deployment.contract(answers["val"], engine.run)
    pixels = probe_pixels(contract.input.size)
    manifest = Manifest(
        **dict(contract),
        format_version=BUNDLE_FORMAT,
        model=run.settings.model,
        precision=precision,
        runtime=Runtime(version=RUNTIME_VERSION),
        measured={
            part: Measured(**dict(evaluate_outputs(contract, outputs, run.kept(part))))
            for part, outputs in answers.items()
        },
        agreement=compare(reference, answers["val"], deployment.truth("val")),
        probe=make_probe(pixels, engine.run),
        files={MODEL_FILE: checksum(program), PROBE_FILE: checksum(pixels.tobytes())},
    )
    return Bundle(manifest, program, pixels.tobytes())
