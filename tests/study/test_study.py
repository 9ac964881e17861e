import csv
import io
from pathlib import Path

import numpy as np
import pytest

from cutlens.study import trials
from cutlens.study.costs import measure_costs, network_costs
from cutlens.study.plan import built_in_studies, read_plan
from cutlens.study.splits import COPIES, Split, choose_split
from cutlens_core.errors import InputError
from cutlens_core.tasks import built_in_tasks
from cutlens_training.dataset.layout import read_layout, task_for
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.fitting import fitted, trainer
from cutlens_training.models import model_spec
from cutlens_training.runs import Run
from cutlens_training.settings import settings_of_task
from screens import too_wide_for_a_phone

PLAN = """
title = "<i>Training</i> helps"

[options]
model = "phone"
no_teacher = true

[[variants]]
name = "=untrained"
epochs = 1
learning-rate = 1e-9
from_scratch = true
reported = 40

[[variants]]
name = "训练过的"
epochs = 8
batch_size = 8
reported = 90
show_features = true
"""


@pytest.fixture
def photos(cli, monkeypatch):
    monkeypatch.setattr(fitted, "_DETECTOR_VIEWS", (20, 20))
    monkeypatch.setattr(fitted, "STRESSED_PHOTOS", 3)
    write_practice_photos(Path("photos/train"), pieces=4, shots=2, seed=0)
    write_practice_photos(Path("photos/test"), pieces=8, shots=1, seed=1)
    Path("own.toml").write_text(PLAN, "utf-8")
    return Path("photos")


def test_a_study_goes_on_after_an_interruption_and_reports_what_it_found(cli, photos, monkeypatch):
    def stop_in_the_second_variant(text):
        if text.startswith("Epoch 3/8"):
            raise KeyboardInterrupt

    words = "study", "own.toml", photos, "--seeds", 2, "--no-export"
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "note", stop_in_the_second_variant)
        stopped = cli(*words)
    assert stopped.status == 130 and "same command again" in stopped.err
    assert "Training has about" in stopped.err

    done = cli(*words, "--random-split", "--json")
    assert "1 of the 8 trials are already done" in done.err and "from epoch 4" in done.err
    [found] = done.json
    baseline, claimed = found["variants"]
    assert (found["photos"], found["groups"], found["seeds"]) == (30, 27, [0, 1])
    assert claimed["accuracy"]["mean"] > 0.8 and baseline["difference"] is None
    gains = np.subtract(claimed["accuracy"]["by_seed"], baseline["accuracy"]["by_seed"])
    assert claimed["difference"]["by_seed"] == pytest.approx(gains)
    assert claimed["random_split"]["mean"] > 0.8
    assert (
        1.2e6 < claimed["costs"]["parameters"] < 1.3e6 and claimed["costs"]["multiply_adds"] > 1e7
    )
    one, other = (Run(Path(each["run"])) for each in found["variants"])
    assert one.audit == other.audit and other.trained_on == ("train",)
    recalls = [each["recall"] for each in claimed["by_label"]]
    assert np.mean(recalls) == pytest.approx(claimed["accuracy"]["mean"])

    rows = [*csv.DictReader(io.StringIO(Path("studies/own/results.csv").read_text("utf-8-sig")))]
    assert [row["variant"] for row in rows] == ["'=untrained", "训练过的"]
    assert float(rows[1]["accuracy seed 1"]) == pytest.approx(
        claimed["accuracy"]["by_seed"][1], 1e-3
    )
    page = Path("studies/own/report.html").read_text("utf-8")
    assert "<i>" not in page and page.count("<img") == 4 and "own protocol" in page
    assert "no pretrained weights: =untrained.</p>" in page
    assert too_wide_for_a_phone(Path("studies/own/report.html")) == []

    monkeypatch.setattr(trials.Trial, "train", lambda *_: pytest.fail("trained again"))
    again = cli(*words)
    assert again.out.splitlines()[-1] == found["conclusion"]
    assert found["conclusion"].startswith(f"On these photos the claim {found['claim']}:")

    rows = (f"{path},{path.parts[2]}\n" for path in photos.glob("train/*/*/*"))
    (groups := photos / "train/groups.csv").write_text("photo,group\n" + "".join(rows))
    assert "other photos (the groups differ)" in cli(*words).err
    groups.unlink()
    next(photos.glob("train/marbled/*/*")).unlink()
    changed = cli(*words)
    assert changed.status == 2 and "other photos (gone: train/marbled/" in changed.err


def test_a_bundle_that_is_there_is_measured_and_timed(cli, phone_bundle):
    (run := Path("run")).symlink_to(phone_bundle.with_name("run"))
    run.with_suffix(".cutlens").symlink_to(phone_bundle)
    costs = measure_costs(Run(run), export=True)
    assert costs.bundle_bytes == phone_bundle.stat().st_size and costs.milliseconds > 0


def test_layers_that_a_network_never_runs_are_not_counted():
    model = model_spec("timm/mobilenetv3_small_050").build(3, None).eval()
    net = model.backbone.net
    unused = sum(each.numel() for each in net.conv_head.parameters())
    held = sum(each.numel() for each in [*net.parameters(), *model.head.parameters()])
    assert unused > 0 and network_costs(model, 224).parameters == held - unused


def test_a_random_split_puts_copies_of_one_photo_in_several_parts(cli, photos):
    layout = read_layout(photos, task_for(photos, "x"))
    by_piece = Split(choose_split(Path(), layout, None), layout)
    at_random = by_piece.augmented_at_random()
    examples, before = at_random.audit.examples, by_piece.audit.examples
    assert sorted((e.label, e.part) for e in examples) == sorted(
        (e.label, e.part) for e in before * COPIES
    )
    trained_on = {e.name for e in examples if e.part == "train"}
    assert sum(e.name in trained_on for e in at_random.held_out) > len(at_random.held_out) / 3
    plain, copies = dict(by_piece.pixels(32, "crop")), dict(at_random.pixels(32, "crop"))
    assert len({each.tobytes() for each in copies.values()}) == len(examples)
    assert all(np.array_equal(plain[slot], copies[slot * COPIES]) for slot in plain)


@pytest.mark.parametrize("name", built_in_tasks())
def test_each_task_has_a_study_whose_claim_is_its_own_model(name):
    plan, task = read_plan(name.upper(), {}), built_in_tasks()[name]
    assert name in built_in_studies() and plan.variants[1].model == task.model
    asked = [settings_of_task(task, Path(), v.options(0), task.fit) for v in plan.variants]
    assert len({each.model_dump_json(exclude={"started_at"}) for each in asked}) == len(asked)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs = 8", "epoch = 8", "epoch: is not a known name"),
        ("训练过的", "=Untrained", "2 variants are called"),
        ("reported = 90", "reported = 0.9", "reported"),
        ("reported = 90", "seed = 1", "leave out seed"),
        ('model = "phone"', "", "model: is missing"),
        ("[options]", "[options", "is not valid TOML"),
    ],
)
def test_a_wrong_study_file_is_named_with_its_fault(tmp_path, old, new, message):
    (path := tmp_path / "own.toml").write_text(PLAN.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"own.toml.*{message}"):
        read_plan(str(path), {})


def test_a_variant_that_cannot_run_stops_the_study_before_any_work(cli, photos):
    extra = '[[variants]]\nname = "third"\nmodel = "market"\noptimizer = "SGD"'
    Path("own.toml").write_text(PLAN + extra, "utf-8")
    done = cli("study", "own.toml", photos)
    assert done.status == 2 and "--optimizer is for" in done.err and '--without "third"' in done.err
    assert not Path("studies").exists()
    assert "can be left out (third)" in cli("study", "own.toml", photos, "--without", "x").err
    assert "already exists" in cli("study", "own.toml", photos, "--without=third", "--out=.").err
