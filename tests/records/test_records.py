import dataclasses
import itertools
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cutlens.records.merging import merge_packs
from cutlens.records.pack import Pack
from cutlens_core.bundle.archive import read_bundle
from cutlens_core.errors import InputError
from cutlens_core.verdicts.recogniser import load_bundle
from cutlens_core.verdicts.verdict import decide
from helpers import SAMPLE_VECTORS, vector_rule
from packs import change, record, write_bad_packs, write_pack


def rows_of(sheet=0):
    headings, *rows = openpyxl.load_workbook("records/records.xlsx").worksheets[sheet].values
    return [dict(zip((h.rpartition(" ")[0] for h in headings), row, strict=True)) for row in rows]


def test_counts_by_phone(cli, tmp_path):
    records = [
        record("a", sold_as="a"),
        record("a", sold_as="b"),
        record("a", sold_as="b", correction="b"),
        record("a", sold_as="a", correction="_other"),
        record(None, sold_as="b", correction="c", phone="p2"),
        record("c", correction="c", phone="p2"),
    ]
    write_pack(tmp_path / "收件/a.zip", records)
    write_pack(tmp_path / "收件/again/b.ZIP.1", records[:2])
    (tmp_path / "收件/notes.txt").write_text("not a pack")
    done = cli("records", "收件", "--json")
    assert (done.status, "notes.txt" in done.err) == (0, True)
    keys = ("records", "repeats", "mismatches", "corrected", "overruled", "mismatches_overruled")
    assert [done.json[0][key] for key in keys] == [6, 2, 2, 4, 2, 1]
    assert [(row["phone"], row["answered"]) for row in rows_of(2)] == [("Test p1", 4), ("p2", 1)]
    assert Path("records/records.html").read_text("utf-8").count("<img") == 4


def test_the_latest_change_wins_in_any_order(tmp_path):
    first, second = change("correction", None, "b", 5), change("correction", None, "c", 6)
    # The later instant, though its clock reads earlier.
    second["time"] = "2027-01-01T01:06:00Z"
    copies = [
        record("a", "one"),
        record("a", "one", correction="b", note="x", changes=[first, change("note", "", "x")]),
        record("a", "one", correction="c", changes=[second], photo=None),
    ]
    packs = [Pack(write_pack(tmp_path / f"{n}.zip", [each])) for n, each in enumerate(copies)]
    for order in itertools.permutations(packs):
        [merged] = merge_packs(order).records
        assert (merged.record.correction, merged.record.note, len(merged.record.changes)) == (
            "c",
            "x",
            3,
        )
        assert merged.picture("photo") == copies[0]["photo"]


def test_a_sample_counts_as_a_whole_even_where_a_photo_was_deleted(tmp_path):
    other = {key: record("b")[key] for key in ("outcome", "label", "confidence", "probabilities")}
    deleted = change("deleted_photo", "gone", None) | {"verdict": other}
    records = [
        *(record(label, sold_as="b", sample="mixed") for label in "ab"),
        *(record(label, sold_as="b", sample="agreed") for label in ("a", "a", None)),
        record("a", sold_as="a", sample="pruned", changes=[deleted]),
    ]
    merged = merge_packs([Pack(write_pack(tmp_path / "a.zip", records))]).records
    assert {(each.record.sample, each.check) for each in merged} == {
        ("mixed", "cannot_tell"),
        ("agreed", "mismatch"),
        ("pruned", "cannot_tell"),
    }


def test_users_text_stays_text(cli, tmp_path):
    texts = ["=1+1", "#N/A", "007", "3-12", "<script>alert(1)</script>", "a\x00\uffff\u2028b"]
    write_pack(
        tmp_path / "a.zip", [record("a", sold_as="b", stall=t, note=t, inspector=t) for t in texts]
    )
    assert cli("records", "a.zip").status == 0
    assert {row["stall"] for row in rows_of()} >= set(texts[:-1])
    sheet = openpyxl.load_workbook("records/records.xlsx").active
    assert not [cell for row in sheet for cell in row if cell.data_type in "fe"]
    assert "<script" not in Path("records/records.html").read_text("utf-8")


@pytest.mark.parametrize("command", [("records",), ("import", "--into", "photos")])
def test_a_bad_pack_is_refused_by_name_and_nothing_is_written(cli, tmp_path, command):
    good = write_pack(tmp_path / "packs/good.zip", [record("a", correction="a")])
    for pack, cause in write_bad_packs(tmp_path / "packs").items():
        done = cli(*command, good, pack)
        assert (done.status, pack.name in done.err, cause in done.err) == (2, True, True), done.err
    assert [path.name for path in tmp_path.iterdir()] == ["packs"]


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(tmp_path_factory, place, flip):
    path = write_pack(tmp_path_factory.mktemp("pack") / "a.zip", [record("a", "one", photo=b"x")])
    before, data = merge_packs([Pack(path)]).records[0].record, bytearray(path.read_bytes())
    data[place % len(data)] ^= flip
    (path := path.with_name("b.zip")).write_bytes(data)
    try:
        assert [each.record for each in merge_packs([Pack(path)]).records] == [before]
    except InputError as error:
        assert "b.zip" in str(error)


def test_an_unzipped_pack_is_read_like_the_zip(cli, tmp_path):
    with zipfile.ZipFile(write_pack(tmp_path / "a.zip", [record("a", sold_as="b")])) as pack:
        pack.extractall(tmp_path / "inbox/a")
    assert cli("records", "inbox", "--json").json == cli("records", "a.zip", "--json").json


def test_a_verdict_that_its_input_does_not_give_is_told(cli, bundle, mutton_folders, tmp_path):
    recogniser, manifest = load_bundle(bundle), read_bundle(bundle).manifest
    inputs = []
    for label in ("loin", "Fore Shank"):
        pixels = recogniser.read(mutton_folders / label / "piece-1/shot-1.jpg")
        Image.fromarray(pixels).save(tmp_path / "input.png")
        inputs.append(
            ((tmp_path / "input.png").read_bytes(), dataclasses.asdict(recogniser.judge(pixels)))
        )
    (loin, true), (shank, _) = inputs
    own = true | {"model": manifest.files["model.pte"].sha256}
    records = {
        "confirmed": [own | {"input": loin}, true | {"input": loin, "model_id": manifest.id}],
        "differs": [
            own | {"input": shank},
            own | {"input": b"no picture"},
            own | {"input": loin, "outcome": "retake", "label": None, "checks": None},
            own | {"input": loin, "checks": true["checks"] | {"hind shank": "cannot tell"}},
        ],
        "no_input": [own],
        "no_bundle": [true | {"input": loin}],
    }
    write_pack(
        tmp_path / "a.zip", [record("a") | each for kind in records.values() for each in kind]
    )
    done = cli("records", "a.zip", "--bundle", bundle, "--json")
    assert (done.status, done.json[0]["reruns"]) == (1, {k: len(v) for k, v in records.items()})


def test_the_office_pools_a_samples_evidence_as_the_phone_did(cli, tmp_path):
    rule, vectors = vector_rule(), json.loads(SAMPLE_VECTORS.read_bytes())["with check rules"]

    def shot(name, **fields):
        outputs = {key: np.float32(values) for key, values in vectors["outputs"][name].items()}
        stored = dataclasses.asdict(decide(rule, outputs))
        return record(None, sold_as="b", check_rules=vectors["check_rules"]) | stored | fields

    lot = [shot(f"leans a {number}", sample="lot") for number in (1, 2, 3)]
    write_pack(tmp_path / "a.zip", [*lot, shot("leans a 1"), shot("not c", sold_as="c")])
    [counts] = cli("records", "a.zip", "--json").json
    assert (counts["answered"], counts["mismatches"]) == (3, 4)
    write_pack(tmp_path / "b.zip", [shot("not c", checks=dict.fromkeys("abc", "match"))])
    assert "its checks don't follow" in cli("records", "b.zip").err
