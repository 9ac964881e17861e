import shutil
from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import Image

from cutlens_core.errors import InputError
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import read_layout, task_for
from helpers import (
    SHARED_PHOTOS,
    audit_of,
    groups_of,
    needs_shared_photos,
    save,
    scene,
    split_examples,
    write_scenes,
)

UNRELATED = [f"{label}/{name}.jpg" for label in "ab" for name in ("x", "y", "z")]


def shot_of(seed, shift):
    return scene(seed, (400, 400)).crop((shift, shift, shift + 360, shift + 360))


def test_unreadable_and_other_files_are_named_and_left_out(tmp_path):
    write_scenes(tmp_path, UNRELATED)
    (tmp_path / "a/empty.jpg").touch()
    (tmp_path / "a/notes.txt").touch()
    (tmp_path / "a/Thumbs.db").touch()
    audit = audit_of(tmp_path)
    assert audit.unreadable == {"a/empty.jpg": "is empty"}
    assert audit.other_files == ["a/notes.txt"]
    assert [example.name for example in audit.examples] == UNRELATED


def test_an_identical_file_counts_once(tmp_path):
    write_scenes(tmp_path, UNRELATED)
    shutil.copy(tmp_path / "a/x.jpg", tmp_path / "a/z copy.jpg")
    audit = audit_of(tmp_path)
    assert audit.duplicates == [["a/x.jpg", "a/z copy.jpg"]]
    assert [example.name for example in audit.examples] == UNRELATED


@pytest.mark.parametrize("pose", list(Image.Transpose))
def test_a_resized_and_turned_copy_under_another_label_is_caught(tmp_path, pose):
    write_scenes(tmp_path, UNRELATED)
    save(scene(0, (150, 150)).transpose(pose), tmp_path / "b/copy.png")
    audit = audit_of(tmp_path)
    assert audit.under_two_labels == [["a/x.jpg", "b/copy.png"]]
    assert [example.name for example in audit.examples] == UNRELATED[1:]


def test_one_shape_in_two_colours_is_not_one_photo(tmp_path):
    for label, colour in {"a": (200, 60, 60), "b": (60, 130, 60)}.items():
        image = Image.new("RGB", (96, 96))
        image.paste(colour, (20, 20, 70, 60))
        save(image, tmp_path / label / "x.png")
    assert audit_of(tmp_path).under_two_labels == []


def test_sub_folders_are_groups_unless_a_groups_file_says_otherwise(tmp_path):
    names = ["a/p1/x.jpg", "a/p1/day2/y.jpg", "a/p2/x.jpg", "b/p1/x.jpg"]
    write_scenes(tmp_path, names)
    assert groups_of(audit_of(tmp_path)) == [set(names[:2]), {names[2]}, {names[3]}]
    rows = "".join(f"{name},{group}\n" for name, group in zip(names, "1222", strict=True))
    (tmp_path / "Groups.CSV").write_text("photo,group\n" + rows)
    assert groups_of(audit_of(tmp_path)) == [set(names[1:]), {names[0]}]


def test_near_duplicates_are_grouped_whatever_their_names(tmp_path):
    write_scenes(tmp_path, UNRELATED)
    for name, shift in {"first": 0, "second": 4, "third": 8}.items():
        save(shot_of(50, shift), tmp_path / f"a/{name}.jpg")
    groups = groups_of(audit_of(tmp_path))
    assert {"a/first.jpg", "a/second.jpg", "a/third.jpg"} in groups
    assert len(groups) == 1 + len(UNRELATED)


def test_capture_times_divide_pieces(tmp_path):
    write_scenes(tmp_path, UNRELATED[3:], first_seed=100)
    for number in range(12):
        moment = datetime(2026, 5, 1) + timedelta(
            minutes=10 * (number // 4), seconds=30 * (number % 4)
        )
        save(scene(number), tmp_path / f"a/IMG_{number}.jpg", moment)
    expected = [{f"a/IMG_{number}.jpg" for number in range(at, at + 4)} for at in (0, 4, 8)]
    assert groups_of(audit_of(tmp_path))[:3] == expected


def test_one_burst_is_never_cut_to_make_up_the_numbers(tmp_path):
    write_scenes(tmp_path, UNRELATED[3:], first_seed=100)
    for number in range(20):
        save(scene(number), tmp_path / f"a/{number}.jpg", datetime(2026, 5, 1, 9, 0, 2 * number))
    audit = audit_of(tmp_path)
    with pytest.raises(InputError, match=r"Photograph at least 2 more of a \(it has 1\)"):
        split_examples(audit.examples, audit.labels, 0)


def test_gaps_in_numbering_divide_runs(tmp_path):
    runs = [{f"a/DSC{start + n}.jpg" for n in range(5)} for start in (8, 200, 350)]
    write_scenes(tmp_path, [*sorted(set().union(*runs)), *UNRELATED[3:]])
    assert groups_of(audit_of(tmp_path))[:3] == runs


def test_an_unbroken_run_is_cut_where_the_picture_changes(tmp_path):
    write_scenes(tmp_path, UNRELATED[3:], first_seed=100)
    for number in range(20):
        save(shot_of(number // 4, 12 * (number % 4)), tmp_path / f"a/{number}.jpg")
    audit = audit_of(tmp_path)
    expected = [{f"a/{number}.jpg" for number in range(at, at + 4)} for at in range(0, 20, 4)]
    assert groups_of(audit)[:5] == expected
    assert audit.labels_with_cut_series == ["a"]


@pytest.mark.parametrize(
    "name",
    [
        lambda number: f"mmexport{1_760_000_000_000 + 2345 * number}",
        lambda number: f"微信图片_202605010900{number:02}",
        lambda number: f"IMG-20260501-WA{number:04}",
        lambda number: f"apple_{number:03}",
        lambda number: f"{hash((number,)) % 16**12:x}",
    ],
)
def test_shuffled_shots_of_one_piece_are_grouped_by_their_look(tmp_path, name):
    write_scenes(tmp_path, UNRELATED[3:], first_seed=100)
    pieces = np.random.default_rng(0).permutation(np.arange(40) % 8)
    piece_of = {tmp_path / f"a/{name(number)}.png": piece for number, piece in enumerate(pieces)}
    for number, path in enumerate(piece_of):
        save(scene(number), path)
    layout = read_layout(tmp_path, task_for(tmp_path, "x"))
    audit = audit_photos(layout, describe=lambda paths: np.eye(8)[[piece_of[p] for p in paths]])
    found = [{piece_of[tmp_path / each] for each in group} for group in groups_of(audit)[:8]]
    assert sorted(map(list, found)) == [[piece] for piece in range(8)]
    assert audit.labels_clustered == ["a"]


def test_the_teacher_is_not_asked_when_names_tell(tmp_path):
    write_scenes(tmp_path, UNRELATED[3:], first_seed=100)
    for number in range(40):
        moment = 1_760_000_000_000 + 600_000 * (number // 4) + 3000 * number
        save(shot_of(number // 4, 12 * (number % 4)), tmp_path / f"a/wx_camera_{moment}.jpg")
    audit = audit_photos(read_layout(tmp_path, task_for(tmp_path, "x")), describe=pytest.fail)
    assert [len(group) for group in groups_of(audit)[:10]] == [4] * 10


def test_roboflows_copies_share_a_group_and_leak_across_parts(tmp_path):
    copies = [f"train/a/{'xy'[n // 3]}_jpg.rf.{n:032x}.jpg" for n in range(6)]
    write_scenes(tmp_path, [*copies, "train/b/x.jpg"])
    assert groups_of(audit_of(tmp_path))[:2] == [set(copies[:3]), set(copies[3:])]
    save(scene(9), tmp_path / f"test/a/y_jpg.rf.{'f' * 32}.jpg")
    assert [leak.photo for leak in audit_of(tmp_path).leaks] == copies[3:]


@pytest.mark.parametrize(
    "copy",
    [
        "output/a_original_IMG_{0}.jpg_{1:08x}-0000-4000-8000-000000000000.jpg",
        "augmented/IMG_{0}_turn{1}.jpg",
        "aug{1}-img_{0}.png",
    ],
)
def test_augmented_copies_join_their_source(tmp_path, copy):
    sets = [
        {f"a/IMG_{number}.jpg", *(f"a/{copy.format(number, at)}" for at in range(3))}
        for number in range(100, 600, 100)
    ]
    write_scenes(tmp_path, [*sorted(set().union(*sets)), *UNRELATED[3:]])
    assert sorted(map(sorted, groups_of(audit_of(tmp_path))[:5])) == sorted(map(sorted, sets))


@pytest.mark.parametrize(
    ("name", "clips"),
    [
        (lambda clip, frame: f"IMG_{4300 + clip}_{frame:04}", 12),
        (lambda clip, frame: f"clip{clip}_frame_{30 * frame:05}", 2),
        (lambda clip, frame: f"{'xyz'[clip]}.mp4-{25 * frame}", 3),
        (lambda clip, frame: f"VID_20260501_0900{10 * clip:02}_{frame:03}", 4),
    ],
)
def test_a_videos_frames_are_one_group(tmp_path, name, clips):
    sets = [{f"a/{name(clip, frame)}.jpg" for frame in range(6)} for clip in range(clips)]
    write_scenes(tmp_path, [*sorted(set().union(*sets)), *UNRELATED[3:]])
    assert groups_of(audit_of(tmp_path))[:clips] == sets


def test_things_to_refuse_are_no_label(tmp_path):
    write_scenes(tmp_path, [*UNRELATED, "_Other/pears/x.jpg"])
    (tmp_path / "groups.csv").write_text("photo,group\n" + "".join(f"{n},{n}\n" for n in UNRELATED))
    audit = audit_of(tmp_path)
    assert (audit.labels, len(audit.examples)) == (["a", "b"], 6)
    assert [example.name for example in audit.others] == ["_Other/pears/x.jpg"]


def test_ready_made_parts_are_honoured_and_leaks_left_out(tmp_path):
    write_scenes(tmp_path, [f"{part}/{name}" for part in ("Train", "valid") for name in UNRELATED])
    save(shot_of(50, 0), tmp_path / "Train/a/leak.jpg")
    save(shot_of(50, 4), tmp_path / "valid/a/seen.jpg")
    audit = audit_of(tmp_path)
    assert [(leak.photo, leak.same_piece_as) for leak in audit.leaks] == [
        ("Train/a/leak.jpg", "valid/a/seen.jpg")
    ]
    parts = {s.name: s.part for s in split_examples(audit.examples, audit.labels, 0)}
    assert len(parts) == 13
    assert all(part == ("train" if name[0] == "T" else "val") for name, part in parts.items())


def test_a_group_that_one_file_states_in_two_parts_is_a_leak(tmp_path):
    write_scenes(tmp_path, names := ["train/a/x.jpg", "train/b/x.jpg", "test/a/y.jpg"])
    rows = "".join(f"{name},{group}\n" for name, group in zip(names, "121", strict=True))
    (tmp_path / "groups.csv").write_text("photo,group\n" + rows)
    assert [leak.photo for leak in audit_of(tmp_path).leaks] == ["train/a/x.jpg"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "has no photos"),
        (["a/x.jpg"], "'a' only"),
        (["x.jpg", *UNRELATED], "outside any label's folder"),
        (["test/a/x.jpg", *UNRELATED], "mixes ready-made parts"),
    ],
)
def test_a_wrong_layout_is_explained(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        audit_of(write_scenes(tmp_path, names))


@needs_shared_photos
def test_different_rice_grains_are_not_taken_for_copies():
    audit = audit_of(SHARED_PHOTOS / "rice-varieties/train")
    assert (len(audit.examples), audit.duplicates, audit.under_two_labels) == (750, [], [])
