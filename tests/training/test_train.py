import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from cutlens_core.errors import InputError
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.evaluation.inference import predict_examples
from cutlens_training.fitting import finish, trainer
from cutlens_training.fitting.checkpoint import TrainingState
from cutlens_training.options import Options
from cutlens_training.runs import Run, choose_run
from cutlens_training.train import resume_run, start_run


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_practice_photos(tmp_path / "photos", pieces=3, shots=2, seed=0)
    return Path("photos")


def test_the_run_learns_and_keeps_its_best_epoch(run):
    results = run.results
    assert run.audit.labels == ["loin", "fore shank", "hind shank"]
    best = min(results.history[12:], key=lambda epoch: epoch.validation_loss)
    answers = predict_examples(run.load_model(), run.kept_pixels, run.kept("val"))
    assert (results.best_epoch, answers.accuracy) == (best.number, best.validation_accuracy)
    assert results.scores["val"].accuracy == 1
    assert not run.work_folder.exists()


def test_an_earlier_epoch_is_kept_if_it_was_better(photos, monkeypatch):
    monkeypatch.setattr(trainer, "best_epoch", lambda history: history[0])
    monkeypatch.setattr(finish, "choose_temperature", lambda *_: 1)
    run = start_run(photos, "x", Options(epochs=4, fit="pad", no_teacher=True))
    losses = [epoch.validation_loss for epoch in run.results.history]
    kept = predict_examples(run.load_model(), run.kept_pixels, run.kept("val"))
    assert losses[0] == pytest.approx(kept.loss, abs=1e-5) != losses[-1]


def test_the_report_stands_alone_and_keeps_names_as_text(photos):
    (photos / "marbled").rename(photos / "<b onclick=x>$羊$")
    page = start_run(photos, "x", Options(epochs=1)).report_file.read_text("utf-8")
    assert "&lt;b onclick=x&gt;$羊$" in page
    assert "<b onclick" not in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_a_resumed_run_equals_an_unbroken_one(photos, monkeypatch):
    options = Options(epochs=3, seed=4)
    unbroken = start_run(photos, "x", options)
    save = TrainingState.save

    def save_then_stop(state, path):
        save(state, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrainingState, "save", save_then_stop)
        start_run(photos, "x", options)
    assert choose_run("x", None) == unbroken
    with pytest.raises(InputError, match="can't resume with --seed 5; it was 4"):
        resume_run(photos, "x", Options(seed=5))
    resumed = resume_run(photos, "x", Options())
    assert choose_run("x", None) == resumed != unbroken
    assert resumed.weights_file.read_bytes() == unbroken.weights_file.read_bytes()
    losses = [[epoch.train_loss for epoch in r.results.history] for r in (resumed, unbroken)]
    assert losses[0] == losses[1]
    other_seed = start_run(photos, "x", Options(epochs=3, seed=5))
    assert other_seed.weights_file.read_bytes() != unbroken.weights_file.read_bytes()


def test_a_killed_run_resumes_without_its_photos(photos):
    command = [sys.executable, "-m", "cutlens", "train", "photos", "--task", "x", "--epochs", "4"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 1/"))
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(InputError, match="another process"):
            resume_run(photos, "x", Options())
        process.kill()
    shutil.rmtree(photos)
    assert [e.number for e in resume_run(photos, "x", Options()).results.history] == [1, 2, 3, 4]


def test_no_run_is_overwritten(run, photos):
    with pytest.raises(InputError, match="never overwritten"):
        start_run(photos, "x", Options(), run.path)


def test_unfit_photos_leave_no_run_behind(photos):
    shutil.rmtree(photos / "striped/piece-1")
    with pytest.raises(InputError, match="1 more of striped"):
        start_run(photos, "x", Options())
    assert list(Path("runs").iterdir()) == []


def test_wrong_local_weights_are_refused(photos):
    torch.save({}, "pickled.pth")
    with pytest.raises(InputError, match=r"pickled\.pth.*never opened"):
        start_run(photos, "x", Options(weights=Path("pickled.pth")))
    save_file({"other": torch.zeros(1)}, "other.safetensors")
    with pytest.raises(InputError, match=r"other\.safetensors: has no .* so it is not timm/"):
        start_run(photos, "x", Options(weights=Path("other.safetensors")))


def test_a_newer_run_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match=r"format version 99.*upgrade"):
        Run(tmp_path).load_model()
