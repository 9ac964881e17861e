"""The runs and bundles that released versions wrote, with the verdicts that those gave."""

import json
import shutil

import pytest

from helpers import REPOSITORY

RELEASES = sorted(path.parent for path in REPOSITORY.parent.glob("shared/released/*/run"))
pytestmark = [
    pytest.mark.skipif(not RELEASES, reason="there are no releases in ../shared/released"),
    pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name),
]


def assert_same_verdicts(cli, bundle, release):
    then = [json.loads(line) for line in (release / "verdicts.jsonl").read_bytes().splitlines()]
    now = cli("predict", bundle, *(release / each["photo"] for each in then), "--json").json
    assert len(now) == len(then) > 0
    for old, new in zip(then, now, strict=True):
        assert (new["outcome"], new["label"]) == (old["outcome"], old["label"])
        other = "mismatch" if old["label"] else "cannot tell"
        assert new["checks"] == {
            n: "match" if n == old["label"] else other for n in old["probabilities"]
        }
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=0.02)


def test_its_bundle_gives_the_same_verdicts(cli, release):
    assert_same_verdicts(cli, release / "practice.cutlens", release)


def test_its_run_exports_to_the_same_verdicts(cli, release):
    shutil.copytree(release / "run", "run")
    assert cli("export", "mobile", "--run", "run", "--out", "again.cutlens").status == 0
    assert_same_verdicts(cli, "again.cutlens", release)
