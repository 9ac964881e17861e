from pathlib import Path

import pytest
import timm
import torch
from safetensors.torch import save_file

import cutlens
from cutlens_export import pipeline
from cutlens_export.deployment import Deployment
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.models import model_spec
from cutlens_training.models.timm_models import TimmStages

# One of timm's own tiny networks.
TINY = "timm/test_efficientnet"


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_practice_photos(tmp_path / "photos", pieces=4, shots=2, seed=0)
    torch.manual_seed(0)
    weights = timm.create_model("test_efficientnet").state_dict()
    save_file(weights, "tiny.safetensors")
    return Path("photos")


@pytest.mark.parametrize(
    "name", ["test_resnet", "test_vit", "test_convnext", "test_mambaout", "densenet121"]
)
def test_each_kind_of_network_gives_timms_features_and_trains_every_weight_that_it_uses(name):
    spec, theirs = model_spec(f"timm/{name}"), timm.create_model(name).eval()
    stages = TimmStages(spec.name, spec.input_size, theirs.state_dict())
    images, stated = torch.rand(1, 3, *[spec.input_size] * 2), theirs.pretrained_cfg
    mean, std = torch.tensor([stated["mean"], stated["std"]]).view(2, 3, 1, 1)
    model = spec.build(2, theirs.state_dict()).eval()
    last = model.features_of((images - model.mean) / model.std).map
    expected = theirs.forward_features((images - mean) / std)
    assert last.shape[1] == theirs.num_features == stages.widths[-1]
    torch.testing.assert_close(last, stages._as_map(expected), atol=1e-3, rtol=1e-3)
    model(images).sum().backward()
    assert all(p.grad is not None for p in model.parameters() if p.requires_grad)


@pytest.mark.parametrize(
    "options", [{"model": TINY, "epochs": 3, "no_teacher": True}, {"settings": {"backbone": TINY}}]
)
def test_a_timm_network_is_fine_tuned_or_frozen_and_exports(photos, options):
    run = cutlens.train(photos, "x", weights="tiny.safetensors", **options)
    start = timm.models.load_state_dict("tiny.safetensors")["conv_stem.weight"]
    [trained] = (t for n, t in run.load_model().state_dict().items() if "net.conv_stem.w" in n)
    assert trained.equal(start) == ("settings" in options)
    model = cutlens.load(cutlens.export_mobile(run=run, precision="fp32", allow_unfit=True))
    photo = next(photos.rglob("*.jpg"))
    exact = Deployment(run).float_recogniser().predict(photo)
    assert model.predict(photo).probabilities == pytest.approx(exact.probabilities, abs=1e-3)
    assert cutlens.train(photos, "x", after=run, **options).settings.parent == run.settings.id


def test_a_network_that_cannot_be_exported_is_named(cli, photos, monkeypatch):
    cutlens.train(photos, "x", weights="tiny.safetensors", settings={"backbone": TINY})
    monkeypatch.setattr(pipeline, "_write", lambda *_: torch.ops.aten.no_such_operator)
    refused = cli("export", "mobile", "--task", "x", "--allow-unfit")
    assert refused.status == 1 and f"{TINY} can't be exported as .cutlens" in refused.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "timm/resnet19"], "timm has no model 'resnet19'; try resnet18"),
        (["--set", "backbone=timm/resnet18.nothing"], "timm has no model 'resnet18.nothing'"),
        (["--set", "backbone=resnet18"], "dinov2|dinov2-one-view|timm/NAME"),
        (
            ["--model", "timm/test_vit", "--weights", "tiny.safetensors"],
            "tiny.safetensors: has other",
        ),
    ],
)
def test_a_wrong_name_or_file_is_explained(cli, photos, options, cause):
    refused = cli("train", photos, "--task", "x", *options)
    assert refused.status == 2 and cause in refused.err and not Path("runs").exists()
