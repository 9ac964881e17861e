import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import timm
from filelock import FileLock
from hypothesis import settings

from cutlens.cli.main import main
from cutlens.crops import CropFolder
from cutlens_benchmarks.generated_trays import generate_tray
from cutlens_export.pipeline import export_run
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.models import dinov2
from cutlens_training.options import Options
from cutlens_training.runs import Run
from cutlens_training.train import start_run
from helpers import save
from kernels import MOULDY, SOUND, drawn_kernels
from small_models import shrink

READ_BLOCKS = dinov2._READ_BLOCKS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's or a package's fixture go to one worker.

    The longest start first, so that no worker is left with one of them at the end.
    """
    first = ("android", "web", "office", "export", "stored", "serve", "training")
    items.sort(key=lambda item: [*first, item.path.parent.name].index(item.path.parent.name))
    for item in items:
        folder = item.path.parent.name
        group = folder if folder in ("serve", "android", "web") else item.path.stem
        if group != "test_study_pipeline":
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Gives the path that `make` has written, on this worker or on another."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def made(name, make):
        path, done = root / "shared" / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                make(path)
                done.touch()
        return path

    return made


@pytest.fixture(scope="session")
def shared_cache(made_once):
    """It starts empty, and lets all the workers use one compiled backbone."""
    return made_once("cache", partial(Path.mkdir, parents=True))


@pytest.fixture(scope="session", autouse=True)
def small_inputs(shared_cache):
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch, shared_cache)
        yield


@pytest.fixture
def whole_dinov2(monkeypatch):
    monkeypatch.setattr(dinov2, "timm", timm)
    monkeypatch.setattr(dinov2, "_READ_BLOCKS", READ_BLOCKS)


@pytest.fixture(scope="session")
def mutton_folders(made_once):
    """Practice pictures, in folders spelt as a user might spell the mutton cuts."""

    def write(root):
        write_practice_photos(root, pieces=8, shots=3, seed=0)
        for old, new in {"marbled": "loin", "speckled": "Fore Shank", "striped": "羊后腿"}.items():
            (root / old).rename(root / new)

    return made_once("照片", write)


@pytest.fixture(scope="session")
def run(mutton_folders, made_once):
    return Run(made_once("run", partial(start_run, mutton_folders, "mutton", Options(epochs=15))))


@pytest.fixture(scope="session")
def bundle(run, made_once):
    """From the real command, with what that printed beside it."""

    def export(folder):
        shutil.copytree(run.path, folder / "runs/moved")
        command = [sys.executable, "-m", "cutlens", "export", "mobile", "--task", "mutton"]
        with (folder / "stderr.txt").open("w") as stderr:
            subprocess.run(command, cwd=folder, stderr=stderr, check=True)

    return made_once("exported", export) / "mutton.cutlens"


@pytest.fixture(scope="session")
def phone_bundle(made_once):
    def make(work):
        write_practice_photos(work / "photos", pieces=12, shots=3, seed=0)
        run = start_run(work / "photos", "x", Options(model="phone", epochs=40), work / "run")
        export_run(run, "mobile", work / "x.cutlens")

    return made_once("phone", make) / "x.cutlens"


@pytest.fixture(scope="session")
def site(phone_bundle, made_once):
    """The web app, from the real command, with the same run as `phone_bundle`."""

    def export(folder):
        run = phone_bundle.with_name("run")
        assert main(["export", "web", "--run", str(run), "--out", str(folder)]) == 0

    return made_once("site", export)


@pytest.fixture(scope="session")
def market_bundle(mutton_folders, made_once):
    def make(work):
        run = start_run(mutton_folders, "x", Options(), work / "run")
        export_run(run, "mobile", work / "market.cutlens")

    return made_once("market", make) / "market.cutlens"


@pytest.fixture(scope="session")
def kernel_bundle(made_once):
    """Trained on what `crops` cuts from generated trays."""

    def make(work):
        for label, colour in {"sound": SOUND, "mouldy": MOULDY}.items():
            crops = CropFolder(work / "photos" / label, None)
            for seed in range(5):
                tray = generate_tray(drawn_kernels(8, seed, colour=colour), (15, 15, 15), seed)
                crops.add(save(tray.image, work / f"{label}.png"), None)
        options = Options(model="phone", epochs=25, fit="pad", no_teacher=True)
        run = start_run(work / "photos", "籽粒", options, work / "run")
        export_run(run, "mobile", work / "kernels.cutlens", "fp32")

    return made_once("kernels", make) / "kernels.cutlens"


@pytest.fixture
def closed_folder(tmp_path, monkeypatch):
    """`top/closed` may be listed but not entered. Root may enter anything, so it steps down."""
    monkeypatch.chdir(tmp_path)
    tmp_path.chmod(0o755)
    Path("top/closed/inside").mkdir(parents=True)
    Path("top/closed").chmod(0o444)
    user = os.geteuid()
    os.seteuid(user or 65534)
    yield Path("top")
    os.seteuid(user)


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
