import shutil
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import cutlens
from cutlens_export.deployment import Deployment
from cutlens_training.dataset.audit import Audit
from cutlens_training.dataset.inherited_split import Matches, inherit_split
from cutlens_training.dataset.practice import write_practice_photos
from cutlens_training.dataset.split import Example, UnusablePhotosError
from cutlens_training.fitting import trainer
from cutlens_training.following import continued_model, slots_trained_on
from cutlens_training.models.pretrained import read_weights
from cutlens_training.runs import Run
from helpers import save, split_examples, write_scenes


def audit(groups, part=None):
    """`groups` has the label and the group of each photo."""
    examples = [
        Example(
            name=f"{n}", sha256=f"s{n}", slot=n, label=label, group=f"{label}/{group}", part=part
        )
        for n, (label, group) in enumerate(groups)
    ]
    return Audit.model_construct(examples=examples, labels=sorted({str(e.label) for e in examples}))


def parent_of(groups, seed=0):
    before = audit(groups)
    return before.model_copy(
        update={"examples": split_examples(before.examples, before.labels, seed)}
    )


def inherit(now, parent, seed):
    return inherit_split(now, parent, Matches(dict(enumerate(parent.examples)), {}, []), seed)


OLD = [(label, group) for label in (0, 1) for group in range(25) for _ in range(2)]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 60)), max_size=80), st.integers(0, 9))
def test_earlier_photos_keep_their_parts_and_no_group_is_divided(added, seed):
    parent = parent_of(OLD, seed)
    after = inherit(audit(OLD + added + [(2, 0), (2, 1), (2, 2)]), parent, seed + 1)
    assert [each.part for each in after[: len(OLD)]] == [each.part for each in parent.examples]
    assert len({(each.group, each.part) for each in after}) == len({each.group for each in after})
    assert {each.part for each in after if each.label == 2} == {"train", "val", "test"}


def test_new_groups_are_dealt_in_the_usual_shares():
    added = [(0, group) for group in range(100, 200)]
    parts = [each.part for each in inherit(audit(OLD + added), parent_of(OLD), 0)[len(OLD) :]]
    assert [parts.count(part) for part in ("train", "val", "test")] == [65, 20, 15]


def test_what_was_learnt_is_never_held_out():
    for now in (audit([(label, 0) for label, _ in OLD]), audit(OLD, "test")):
        with pytest.raises(UnusablePhotosError, match="can't be held out whole"):
            inherit(now, parent_of(OLD), 0)


def pieces(root, numbers):
    for label in "ab":
        names = [f"{label}/piece-{number}/1.jpg" for number in numbers]
        write_scenes(root, names, 1000 * (label == "b") + numbers[0])
    return root


def prepared(photos, out, after=None):
    """A finished `market` run, with each photo's part by name."""
    run = cutlens.train(photos, "x", out=out, after=after)
    return run, {each.name: each.part for each in run.audit.examples}


def test_photos_keep_their_parts_when_saved_again_renamed_or_away_for_a_generation(cli, tmp_path):
    photos = pieces(tmp_path / "photos", range(24))
    first, parts = prepared(photos, tmp_path / "first")
    assert set(parts.values()) == {"train", "test"}
    away = [f"{label}/piece-{number}" for label in "ab" for number in range(14)]
    for name in away:
        (tmp_path / "away" / name).parent.mkdir(parents=True, exist_ok=True)
        (photos / name).rename(tmp_path / "away" / name)
    second, _ = prepared(photos, tmp_path / "second", first)
    shutil.rmtree(first.path)
    for name in away:
        smaller = Image.open(tmp_path / "away" / name / "1.jpg").resize((80, 80))
        save(smaller.transpose(Image.Transpose.ROTATE_90), photos / f"{name} again/copy.png")
    third, now = prepared(photos, tmp_path / "third", second)
    assert {name.replace(" again/copy.png", "/1.jpg"): part for name, part in now.items()} == parts
    [figures] = cli("evaluate", third.path, tmp_path / "away", "--json").json
    assert figures["trained_on"] == sum(parts[f"{name}/1.jpg"] == "train" for name in away)


def test_a_copy_follows_its_original_where_a_guessed_group_spans_parts():
    parent = parent_of(OLD)
    now = audit([(label, 0) for label, _ in OLD] + [(0, 0)] * 2)
    examples = [each.model_copy(update={"group": f"auto:{each.label}"}) for each in now.examples]
    tested = next(each for each in parent.examples if each.part == "test")
    matches = Matches(dict(enumerate(parent.examples)) | {len(OLD): tested}, {}, [])
    *_, copy, new = inherit_split(now.model_copy(update={"examples": examples}), parent, matches, 0)
    assert (copy.part, copy.group, new.part) == ("test", tested.group, "train")


@pytest.fixture
def more_photos(phone_bundle, tmp_path):
    """Renamed, and with a label that sorts first."""
    photos = shutil.copytree(phone_bundle.with_name("photos"), tmp_path / "photos")
    (photos / "marbled/piece-1").rename(photos / "marbled/piece-99")
    return write_scenes(photos, [f"a new one/piece-{n}/{s}.jpg" for n in range(4) for s in (1, 2)])


def test_it_starts_from_the_parents_weights_and_resumes(
    phone_bundle, more_photos, tmp_path, monkeypatch
):
    parent, options = Run(phone_bundle.with_name("run")), {"out": tmp_path / "next"}
    options["after"] = parent
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer.Trainer, "train", Mock(side_effect=KeyboardInterrupt))
        cutlens.train(more_photos, "x", **options)
    model, learnt = (of(Run(tmp_path / "next")) for of in (continued_model, slots_trained_on))
    before, start = read_weights(parent.held_out_weights_file), model.state_dict()
    assert np.array_equal(start["head.weight"][1:], before["head.weight"])
    assert all(np.array_equal(start[name], before[name]) for name in before if "backbone" in name)
    assert len(learnt) == len(parent.audit.examples)

    run = cutlens.train(more_photos, "x", resume=True, **options)
    parts = {each.sha256: each.part for each in run.audit.examples}
    assert all(parts[each.sha256] == each.part for each in parent.audit.examples)
    assert run.settings.model == "phone"
    assert 3 * len(run.results.history) <= len(parent.results.history)
    assert all(each.recall > 0.9 for each in run.results.scores["val"].by_label[1:])
    contract = Deployment(run).contract
    assert (contract.parent, contract.date) == (
        cutlens.load(phone_bundle).contract.id,
        run.results.finished_at,
    )
    assert contract.id != contract.parent in run.report_file.read_text("utf-8")


@pytest.mark.parametrize(
    ("task", "options", "cause"),
    [
        ("y", {}, "not of 'y'"),
        ("x", {"model": "market"}, "another --model"),
        ("x", {}, "No photo of the earlier run"),
    ],
)
def test_a_run_that_cannot_be_followed_is_refused(phone_bundle, tmp_path, task, options, cause):
    write_practice_photos(tmp_path / "photos", pieces=3, shots=1, seed=5)
    with pytest.raises(cutlens.InputError, match=cause):
        cutlens.train(
            tmp_path / "photos",
            task,
            after=phone_bundle.with_name("run"),
            out=tmp_path / "r",
            **options,
        )
    assert not (tmp_path / "r").exists()
