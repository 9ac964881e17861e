import json

import numpy as np
import pytest

from cutlens_core.verdicts.sample import judge_sample
from cutlens_core.verdicts.verdict import decide
from helpers import SAMPLE_VECTORS, random_samples, vector_rule

VECTORS = json.loads(SAMPLE_VECTORS.read_bytes())


@pytest.mark.parametrize(
    ("name", "case"),
    [(name, case) for name, own in VECTORS.items() for case in own["samples"]],
    ids=lambda value: value if isinstance(value, str) else ",".join(value["photos"]),
)
def test_the_vectors_that_the_apps_are_held_to(name, case):
    rule, outputs = vector_rule(name), (VECTORS[name]["outputs"][each] for each in case["photos"])
    photos = [decide(rule, {key: np.float32(v) for key, v in own.items()}) for own in outputs]
    joint = judge_sample(photos, rule.check_rules)
    for key in ("outcome", "reason", "label", "confidence"):
        assert getattr(joint, key) == pytest.approx(case[key], abs=1e-6)
    assert [*joint.checks.values()] == case["checks"]
    assert joint.disagree == (case["reason"] == "photos disagree")


@pytest.mark.parametrize("name", VECTORS)
def test_order_and_repeats_change_no_answer_and_one_photo_is_itself(name):
    rule = vector_rule(name)
    for photos in random_samples(300, rule):
        variants = photos, photos[::-1], photos * 3, photos[:1]
        joint, turned, repeated, alone = (judge_sample(v, rule.check_rules) for v in variants)
        assert joint.checks == turned.checks == repeated.checks
        assert [n for n, c in joint.checks.items() if c == "match"] == list(joint.label or "")
        assert sum(joint.probabilities.values()) == pytest.approx(1, abs=1e-6)
        assert repeated.confidence == pytest.approx(joint.confidence)
        assert vars(photos[0]).items() <= vars(alone).items()
