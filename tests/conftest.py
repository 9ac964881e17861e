import dataclasses
import json
from types import SimpleNamespace

import pytest
from hypothesis import settings

from cutlens.cli.main import main
from cutlens_benchmarks.generated_trays import generate_tray
from cutlens_export.crops import CropFolder
from cutlens_export.mobile import export_mobile
from cutlens_training import finish
from cutlens_training.models import MODELS
from cutlens_training.options import Options
from cutlens_training.practice import write_practice_photos
from cutlens_training.train import start_run
from helpers import save
from kernels import MOULDY, SOUND, drawn_kernels

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture go to one worker, so that it is built once."""
    for item in items:
        kernels = item.path.parent.name == "serve" or item.path.stem == "test_trays_and_samples"
        android = item.path.parent.name == "android"
        group = "kernels" if kernels else "android" if android else item.path.stem
        if group != "test_study_pipeline":
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def small_inputs():
    """The real models and recipes, at a size that trains in seconds."""
    with pytest.MonkeyPatch.context() as patch:
        for name, spec in MODELS.items():
            patch.setitem(MODELS, name, dataclasses.replace(spec, input_size=96))
        patch.setattr(finish, "_FAMILIAR_VIEWS", (100, 100))
        yield


@pytest.fixture(scope="session")
def mutton_folders(tmp_path_factory):
    """Practice pictures, in folders spelt as a user might spell the mutton cuts."""
    root = tmp_path_factory.mktemp("照片")
    write_practice_photos(root, pieces=8, shots=3, seed=0)
    for old, new in {"marbled": "loin", "speckled": "Fore Shank", "striped": "羊后腿"}.items():
        (root / old).rename(root / new)
    return root


@pytest.fixture(scope="session")
def run(mutton_folders, tmp_path_factory):
    out = tmp_path_factory.mktemp("work") / "runs" / "first"
    return start_run(mutton_folders, "mutton", Options(epochs=15), out)


@pytest.fixture(scope="session")
def bundle(run):
    path = run.path.parents[1] / "mutton.cutlens"
    export_mobile(run, path, "int8")
    return path


@pytest.fixture(scope="session")
def phone_bundle(tmp_path_factory):
    work = tmp_path_factory.mktemp("phone")
    write_practice_photos(work / "photos", pieces=12, shots=3, seed=0)
    export_mobile(
        start_run(work / "photos", "x", Options(epochs=40), work / "run"), work / "x.cutlens"
    )
    return work / "x.cutlens"


@pytest.fixture(scope="session")
def kernel_run(tmp_path_factory):
    """Trained on what `crops` cuts from generated trays."""
    work = tmp_path_factory.mktemp("kernels")
    for label, colour in {"sound": SOUND, "mouldy": MOULDY}.items():
        crops = CropFolder(work / "photos" / label, None)
        for seed in range(5):
            tray = generate_tray(drawn_kernels(8, seed, colour=colour), (15, 15, 15), seed)
            crops.add(save(tray.image, work / f"{label}.png"), None)
    options = Options(epochs=25, fit="pad", no_teacher=True)
    return start_run(work / "photos", "籽粒", options, work / "run")


@pytest.fixture(scope="session")
def kernel_bundle(kernel_run):
    export_mobile(kernel_run, kernel_run.path.parent / "kernels.cutlens", "fp32")
    return kernel_run.path.parent / "kernels.cutlens"


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*words):
        capfd.readouterr()
        status = main([str(word) for word in words])
        out, err = capfd.readouterr()
        objects = [json.loads(line) for line in out.splitlines()] if "--json" in words else None
        return SimpleNamespace(status=status, out=out, err=err, json=objects)

    return call
