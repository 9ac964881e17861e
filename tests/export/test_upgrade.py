import base64
import json
import zlib
from pathlib import Path

import pytest

from cutlens_core.bundle.archive import checksum, read_bundle
from cutlens_export.source_graph import rebuild
from helpers import rewrite_bundle


def packed(steps):
    text = json.dumps({"steps": [{}, *steps], "outputs": [{"step": 1}]})
    return base64.b64encode(zlib.compress(text.encode())).decode()


@pytest.mark.parametrize("kind", ["bundle", "kernel_bundle", "market_bundle"])
def test_a_program_that_the_runtime_no_longer_reads_is_lowered_again(
    cli, kind, request, mutton_folders
):
    bundle = request.getfixturevalue(kind)
    before = read_bundle(bundle)
    # The runtime knows its programs by these four bytes.
    program = before.model[:4] + b"ET00" + before.model[8:]
    files = before.manifest.model_dump()["files"] | {"model.pte": checksum(program).model_dump()}
    fields = {"runtime": {"version": "1.1.0"}, "files": files}
    old = rewrite_bundle(bundle, Path("old.cutlens"), fields, {"model.pte": program})
    assert "`cutlens upgrade` renews it" in cli("predict", old, "a.jpg").err
    assert cli("upgrade", old).status == 0 and len(list(Path().iterdir())) == 2
    then, now = (
        cli("predict", each, mutton_folders / "loin", "--json").json for each in (bundle, old)
    )
    for one, other in zip(then, now, strict=True):
        assert (one["outcome"], one["label"]) == (other["outcome"], other["label"])
        assert one["probabilities"] == pytest.approx(other["probabilities"], abs=1e-4)
    after = read_bundle(old)
    assert after.manifest.runtime == before.manifest.runtime
    assert len(after.model) == pytest.approx(len(before.model), rel=0.05)
    assert len(after.manifest.source) < 150_000


@pytest.mark.parametrize(("source", "cause"), [(None, "export its run again"), ("AAAA", "damaged")])
def test_a_bundle_without_a_sound_graph_is_left_alone(cli, bundle, source, cause):
    old = rewrite_bundle(bundle, Path("old.cutlens"), {"source": source})
    result = cli("upgrade", old)
    assert (result.status, list(Path().iterdir())) == (2, [old]) and cause in result.err


@pytest.mark.parametrize(
    "step",
    [
        {"call": "os.system.default", "args": [], "kwargs": {}},
        {"call": "aten.from_file.default", "args": ["notes"], "kwargs": {}},
        {"call": "aten.relu.overloads", "args": [], "kwargs": {}},
        {"call": "aten.relu.default", "args": [], "kwargs": {"a=print()": 1}},
        {"call": "aten.relu.default", "args": [{"torch": "load"}], "kwargs": {}},
    ],
)
def test_a_graph_can_name_only_tensor_operators(step):
    with pytest.raises(ValueError, match="unknown"):
        rebuild(packed([step]), b"")
