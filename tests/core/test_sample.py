import json
from types import SimpleNamespace

import numpy as np
import pytest

from cutlens_core.bundle.manifest import Threshold
from cutlens_core.tasks import Label
from cutlens_core.verdicts.sample import judge_sample
from cutlens_core.verdicts.verdict import decide
from helpers import SAMPLE_VECTORS, random_samples

VECTORS = json.loads(SAMPLE_VECTORS.read_bytes())
CONTRACT = SimpleNamespace(
    labels=[Label(name=name) for name in VECTORS["labels"]],
    thresholds=[Threshold(**fields) for fields in VECTORS["thresholds"]],
)


@pytest.mark.parametrize("case", VECTORS["samples"], ids=lambda case: ",".join(case["photos"]))
def test_the_vectors_that_the_app_is_held_to(case):
    outputs = (VECTORS["outputs"][name].items() for name in case["photos"])
    joint = judge_sample([decide(CONTRACT, {k: np.float32(v) for k, v in o}) for o in outputs])
    for key in ("outcome", "reason", "label", "confidence"):
        assert getattr(joint, key) == pytest.approx(case[key], abs=1e-6)
    assert joint.disagree == (case["reason"] == "photos disagree")


def test_order_and_repeats_change_no_answer_and_one_photo_is_itself():
    for photos in random_samples(300):
        joint, alone = judge_sample(photos), judge_sample(photos[:1])
        assert joint.label == judge_sample(photos[::-1]).label == judge_sample(photos * 3).label
        assert joint.confidence <= max(photo.confidence for photo in photos) + 1e-9
        assert (alone.outcome, alone.label) == (photos[0].outcome, photos[0].label)
