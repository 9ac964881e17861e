"""The studies' models go through the same training, resuming, report and export as any other."""

import dataclasses

import numpy as np
import pytest

import cutlens
from cutlens_core.verdicts.recogniser import load_bundle
from cutlens_export import deployment, pipeline
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.evaluation.inference import predict_examples
from cutlens_training.fitting import finish, solver, trainer
from cutlens_training.models import MODELS, hypercolumn_vgg16
from cutlens_training.models.base import SolvedRecipe

OPTIONS = {
    "cam-resnet18": {"settings": {"attention": "both"}},
    "se-resnext50": {"settings": {"learned_groups": 4}},
    "hypercolumn-vgg16": {"from_scratch": True},
    "dual-fusion-squeezenet": {"from_scratch": True},
}


@pytest.fixture
def photos(tmp_path, monkeypatch):
    for name, spec in MODELS.items():
        monkeypatch.setitem(MODELS, name, dataclasses.replace(spec, input_size=48))
    monkeypatch.setattr(hypercolumn_vgg16, "UNITS", 500)
    monkeypatch.setattr(finish, "_FAMILIAR_VIEWS", (40, 40))
    monkeypatch.setattr(deployment, "_SENSITIVITY_PHOTOS", 2)
    monkeypatch.chdir(tmp_path)
    write_practice_photos(tmp_path / "photos", pieces=4, shots=2, seed=0)
    return tmp_path / "photos"


@pytest.mark.parametrize("name", OPTIONS)
def test_it_resumes_reports_and_exports(name, photos, monkeypatch):
    options = {"model": name, "epochs": 2, "no_teacher": True, **OPTIONS[name]}
    unbroken = cutlens.train(photos, "x", **options)

    def stop_after_the_first_epoch(text):
        if text.startswith("Epoch 1/"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for module in (trainer, solver):
            patch.setattr(module, "note", stop_after_the_first_epoch)
        cutlens.train(photos, "x", **options)
    run = cutlens.train(photos, "x", resume=True)
    assert run.weights_file.read_bytes() == unbroken.weights_file.read_bytes()
    assert run.settings.task.fit == MODELS[name].fit
    assert name in run.report_file.read_text("utf-8")

    # So short a training leaves answers too near a tie for the rule, so outputs are compared.
    monkeypatch.setattr(pipeline, "objection", lambda _: None)
    exported, exact = load_bundle(cutlens.export_mobile("x")), deployment.Deployment(run)
    in_training = predict_examples(run.load_model(), run.kept_pixels, run.kept("val")).probabilities
    assert exported.contract.precision == "int8"
    assert np.allclose([each["probabilities"] for each in exact.reference], in_training, atol=1e-4)
    # Fitted on 40 views, the distance magnifies rounding. A mixed-up layout would multiply it.
    for output, tolerance in {"probabilities": 0.15, "heat_map": 0.15, "distance": 0.4}.items():
        floats, rounded = (
            np.array([each[output] for each in answers])
            for answers in (exact.reference, exact.answers("val", exported.infer))
        )
        assert np.abs(rounded - floats).max() < tolerance * np.abs(floats).max(), output


def test_too_many_photos_for_a_solved_model_are_refused_at_once(photos, monkeypatch):
    spec = MODELS["hypercolumn-vgg16"]
    few = dataclasses.replace(spec, recipe=SolvedRecipe(epochs=1, max_rows=10))
    monkeypatch.setitem(MODELS, spec.name, few)
    with pytest.raises(cutlens.InputError, match=r"24 photos.*limit of 10"):
        cutlens.train(photos, "x", model=spec.name)
