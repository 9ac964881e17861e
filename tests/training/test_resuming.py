import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from cutlens_core.errors import InputError
from cutlens_training import options
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.fitting.checkpoint import TrainingState
from cutlens_training.runs import Run, choose_run
from cutlens_training.train import resume_run, start_run
from helpers import save, scene

Options = partial(options.Options, model="phone")
QUICK = Options(epochs=2, no_teacher=True)


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_practice_photos(tmp_path / "photos", pieces=3, shots=2, seed=0)
    return Path("photos")


def interrupt(photos, task, asked, out=None, after=1):
    saved = TrainingState.save

    def save_then_stop(state, path):
        saved(state, path)
        if len(state.history) == after:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrainingState, "save", save_then_stop)
        start_run(photos, task, asked, out)


def zero_the_end(path):
    path.write_bytes(path.read_bytes()[:-50_000] + bytes(50_000))


def test_a_resumed_run_equals_an_unbroken_one(photos):
    asked = Options(epochs=4, seed=4)
    unbroken = start_run(photos, "x", asked)
    for after in (1, 3):
        interrupt(photos, "x", asked, after=after)
        earlier = choose_run("x", None)
        resumed = resume_run(photos, "x", asked)
        assert choose_run("x", None) == resumed != earlier
        assert resumed.weights_file.read_bytes() == unbroken.weights_file.read_bytes()
        losses = [[epoch.train_loss for epoch in r.results.history] for r in (resumed, unbroken)]
        assert losses[0] == losses[1]
        assert resumed.results.thresholds == unbroken.results.thresholds
    other_seed = start_run(photos, "x", Options(epochs=4, seed=5))
    assert other_seed.weights_file.read_bytes() != unbroken.weights_file.read_bytes()


def test_a_killed_run_resumes_without_its_photos(photos):
    command = [sys.executable, "-m", "cutlens", "train", "photos", "--task", "x", "--epochs", "4"]
    command += ["--model", "phone", "--out", "run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 1/"))
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(InputError, match="another process"):
            resume_run(photos, "x", Options(), Path("run"))
        process.kill()
    shutil.rmtree(photos)
    history = resume_run(photos, "x", Options(), Path("run")).results.history
    assert [epoch.number for epoch in history] == [1, 2, 3, 4]


def test_the_run_whose_command_is_repeated_is_the_one_finished(photos):
    interrupt(photos, "x", QUICK, Path("runs/first"))
    interrupt(photos, "x", QUICK.model_copy(update={"seed": 5}), Path("runs/second"))
    with pytest.raises(InputError, match=r"another run could be meant.*--out runs/second"):
        resume_run(photos, "x", Options())
    assert resume_run(photos, "x", QUICK) == Run(Path("runs/first"))
    for asked, cause in [
        (QUICK, r"second: was started otherwise \(now --seed 0; it was 5\)"),
        (Options(epochs=3), "can't resume with --epochs 3; it was 2"),
        (Options(model="market"), "--model market; it was phone"),
    ]:
        with pytest.raises(InputError, match=cause):
            resume_run(photos, "x", asked)
    assert resume_run(photos, "x", Options(seed=5)) == Run(Path("runs/second"))


def test_a_changed_task_file_is_noticed(photos):
    labels = "".join(f'[[labels]]\nname = "{path.name}"\n' for path in photos.iterdir())
    Path("x.toml").write_text(f'name = "x"\n{labels}')
    interrupt(photos, "x.toml", QUICK)
    Path("x.toml").write_text(f'name = "x"\n{labels}en = "Other"')
    with pytest.raises(InputError, match=r"resume with the labels .*/Other; it was"):
        resume_run(photos, "x.toml", QUICK)


def test_changed_photos_and_damaged_work_are_named(photos):
    (photos / "marbled/empty.jpg").touch()
    interrupt(photos, "x", QUICK, run := Path("run"))
    shot = photos / "marbled/piece-1/shot-1.jpg"
    rows = "".join(f"{path.relative_to(photos)},{path}\n" for path in photos.rglob("*.jpg"))
    changes = {
        "new: marbled/empty.jpg": lambda: save(scene(0), photos / "marbled/empty.jpg"),
        "altered: marbled/piece-1/shot-1.jpg": lambda: save(scene(0), shot),
        "new: striped/a.jpg; gone: marbled/": lambda: shot.rename(photos / "striped/a.jpg"),
        "the groups differ": lambda: (photos / "groups.csv").write_text(f"photo,group\n{rows}"),
        "photos.rgb: is damaged": lambda: zero_the_end(run / "work/photos.rgb"),
        "checkpoint.safetensors: is damaged": lambda: zero_the_end(
            run / "work/checkpoint.safetensors"
        ),
    }
    for folder in (photos, run):
        shutil.copytree(folder, f"{folder}-before")
    for cause, change in changes.items():
        change()
        with pytest.raises(InputError, match=cause):
            resume_run(photos, "x", QUICK, run)
        for folder in (photos, run):
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}-before", folder)
    assert resume_run(photos, "x", QUICK, run).is_finished


@pytest.mark.parametrize("name", ["photos.rgb", "weights.safetensors"])
def test_a_finished_runs_zeroed_file_is_noticed(cli, run, name):
    zero_the_end(shutil.copytree(run.path, Path("run")) / name)
    result = cli("export", "mobile", "--run", "run")
    assert result.status == 2 and f"{name}: is damaged (its checksum is wrong)" in result.err
