"""Users hold files like the samples beside this. Never edit them to suit new code: migrate."""

import hashlib
from pathlib import Path

import pytest

from cutlens_export.manifest import BUNDLE_FORMAT, Manifest
from cutlens_training.models import MODELS
from cutlens_training.records import parse_record
from cutlens_training.runs import Run

SAMPLES = Path(__file__).parent
WEIGHT_LAYOUTS = {
    "phone": "045c967dad62",
    "arcface-resnet18": "fb5f805100ed",
    "resnet18": "e2ffadad3d64",
}


def test_a_run_opens():
    run = Run(SAMPLES)
    assert run.settings.task.label_names == run.audit.labels == ["Fresh", "Half-Fresh", "Spoiled"]
    assert (run.results.scores["val"].photos, len(run.kept("train"))) == (262, 1)


def test_a_manifest_opens():
    manifest = parse_record(Manifest, (SAMPLES / "manifest.json").read_bytes(), "", BUNDLE_FORMAT)
    assert (manifest.input.size, manifest.thresholds[0].reason) == (192, "too dark")


@pytest.mark.parametrize("name", WEIGHT_LAYOUTS)
def test_stored_weights_still_fit_their_model(name):
    tensors = MODELS[name].build(3, None).state_dict()
    layout = str(sorted((key, list(tensor.shape)) for key, tensor in tensors.items()))
    assert hashlib.sha256(layout.encode()).hexdigest()[:12] == WEIGHT_LAYOUTS[name]
