"""`export mobile`: a run becomes a bundle, if the exported file passes its checks."""

from pathlib import Path
from typing import Literal

from cutlens_export.agreement import compare, first_to_pass, objection
from cutlens_export.bundle import MODEL_FILE, PROBE_FILE, SUFFIX, Bundle, checksum, write_bundle
from cutlens_export.deployment import Deployment
from cutlens_export.engine import RUNTIME_VERSION, ExecuTorchEngine
from cutlens_export.evaluate import evaluate_outputs
from cutlens_export.graph import OUTPUT_NAMES
from cutlens_export.manifest import BUNDLE_FORMAT, Manifest, Measured, Runtime
from cutlens_export.probe import make_probe, probe_pixels
from cutlens_export.programs import TRIED_IN_ORDER, programs
from cutlens_export.quiet import quietly
from cutlens_export.recogniser import load_bundle
from cutlens_training.errors import InputError
from cutlens_training.files import replacing, require_replaceable
from cutlens_training.runs import Run

Precision = Literal["auto", "int8", "fp32"]


def export_mobile(run: Run, out: Path, precision: Precision = "auto") -> Manifest:
    if precision not in TRIED_IN_ORDER:
        raise InputError(f"There is no precision '{precision}'; choose from auto, int8, fp32")
    require_replaceable(out, SUFFIX)
    deployment = Deployment(run)

    def attempt(candidate: str, program: bytes) -> tuple[Bundle, str | None]:
        with quietly():
            bundle = _build(deployment, candidate, program)
        return bundle, objection(bundle.manifest.agreement)

    with replacing(out) as temporary:
        bundle = first_to_pass(programs(deployment, TRIED_IN_ORDER[precision]), attempt, precision)
        write_bundle(bundle, temporary)
        # The file as saved holds the checked program, by checksum, and passes its probe.
        load_bundle(temporary)
    return bundle.manifest


def _build(deployment: Deployment, precision: str, program: bytes) -> Bundle:
    run, engine = deployment.run, ExecuTorchEngine(program, OUTPUT_NAMES)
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
        agreement=compare(deployment.reference, answers["val"], deployment.truth("val")),
        probe=make_probe(pixels, engine.run),
        files={MODEL_FILE: checksum(program), PROBE_FILE: checksum(pixels.tobytes())},
    )
    return Bundle(manifest, program, pixels.tobytes())
