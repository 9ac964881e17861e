import pytest

from cutlens_export.sample import judge_sample
from helpers import random_samples, verdict

A, B, LEANS_B = verdict(0.9, 0.1, 0), verdict(0.1, 0.9, 0), verdict(0.3, 0.7, 0)
DARK = verdict(0, 0, 1, refusal=("retake", "too dark"))
STRANGE = verdict(1, 0, 0, refusal=("unfamiliar", None))


@pytest.mark.parametrize(
    ("photos", "expected"),
    [
        ([A, A, A], ("recognised", None, "a", False)),
        ([A, A, LEANS_B], ("recognised", None, "a", False)),
        ([A, DARK, A], ("recognised", None, "a", False)),
        ([A, A, B], ("unsure", "photos disagree", None, True)),
        ([A, LEANS_B], ("unsure", None, None, False)),
        ([A, DARK, DARK], ("retake", "too dark", None, False)),
        ([STRANGE] * 3, ("unfamiliar", None, None, False)),
    ],
)
def test_the_joint_verdict(photos, expected):
    joint = judge_sample(photos)
    assert (joint.outcome, joint.reason, joint.label, joint.disagree) == expected


def test_an_unusable_photo_has_no_say_in_the_confidence():
    assert judge_sample([A, DARK, A]).confidence == pytest.approx(0.9)


def test_order_and_repeats_change_no_answer_and_one_photo_is_itself():
    for photos in random_samples(300):
        joint, alone = judge_sample(photos), judge_sample(photos[:1])
        assert joint.label == judge_sample(photos[::-1]).label == judge_sample(photos * 3).label
        assert joint.confidence <= max(photo.confidence for photo in photos) + 1e-9
        assert (alone.outcome, alone.label) == (photos[0].outcome, photos[0].label)
