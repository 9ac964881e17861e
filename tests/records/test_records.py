import dataclasses
import itertools
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cutlens.records.finding_packs import packs_named
from cutlens.records.merging import merge_good_packs, merge_packs
from cutlens.records.pack import Pack
from cutlens.records.stalls import stall_key
from cutlens_core.bundle.archive import read_bundle
from cutlens_core.errors import InputError
from cutlens_core.verdicts.recogniser import load_bundle
from cutlens_core.verdicts.verdict import decide
from helpers import REPOSITORY, SAMPLE_VECTORS, vector_rule
from packs import change, record, rows_of, write_bad_packs, write_pack, zipped_again

RELEASED_PACKS = REPOSITORY.parent / "shared/released/76baba2/packs"


def test_a_folder_that_cannot_be_entered_is_not_passed_over(closed_folder):
    with pytest.raises(PermissionError, match="closed/inside"):
        packs_named([closed_folder])


@pytest.mark.skipif(not RELEASED_PACKS.exists(), reason="there are no released packs")
def test_released_packs_give_their_known_counts(cli):
    [counts] = cli("records", RELEASED_PACKS, "--json").json
    keys = ("checks", "not_as_sold", "records", "mismatches", "corrected", "mismatches_overruled")
    assert [counts[key] for key in keys] == [20, 7, 23, 11, 5, 3]
    flagged = [(each["stall"], each["not_as_sold"]) for each in counts["stalls"]]
    expected = [("A2", 2), ("A10", 2), ("B7", 1), ("F6", 1), ("东区 3号", 1)]
    assert [each for each in flagged if each[1]] == expected
    assert len(rows_of("checks")) == 20


def test_the_page_and_the_spreadsheet_open_with_the_stalls_to_visit(cli, tmp_path):
    records = [
        *(record("a", sold_as="b", stall="A10", sample="bad") for _ in range(3)),
        *(record("a", sold_as="b", stall=name, inspector="王") for name in ("A2", "ａ２")),
        record("a", sold_as="a", correction="b", stall="Z"),
        record("a", sold_as="b", correction="b", stall="cleared"),
        *(record(label, sold_as="a", stall="mixed", sample="mixed") for label in "ab"),
    ]
    [counts] = cli("records", write_pack(tmp_path / "a.zip", records), "--json").json
    assert (counts["checks"], counts["not_as_sold"]) == (6, 4)
    visits = [[*row.values()][:4] for row in rows_of("stalls to visit")]
    assert [[stall_key(name), *own] for name, *own in visits] == [
        ["z", 1, 0, 0],
        ["a2", 0, 2, 0],
        ["a10", 0, 1, 0],
        ["mixed", 0, 0, 1],
    ]
    assert openpyxl.load_workbook("records/records.xlsx").active.title.startswith("stalls to visit")
    assert [(row["inspector"], row["checks"]) for row in rows_of("by inspector")] == [
        ("phone 手机 p1", 4),
        ("王", 2),
    ]
    page = BeautifulSoup(Path("records/records.html").read_bytes(), "html.parser")
    assert [row.th.text for row in page.table.tbody("tr")] == [name for name, *_ in visits]
    assert len(page("article")) == 5
    on_page = sorted(each.text for each in page.select("#checks .finding"))
    assert on_page == sorted(row["finding"] for row in rows_of("checks"))


def test_counts_by_phone(cli, tmp_path):
    records = [
        record("a", sold_as="a"),
        record("a", sold_as="b"),
        record("a", sold_as="b", correction="b"),
        record("a", sold_as="a", correction="_other"),
        record(None, sold_as="b", correction="c", phone="p2"),
        record("c", correction="c", phone="p2"),
    ]
    records = [each | {"inspector": "王"} if each["phone"] == "p1" else each for each in records]
    write_pack(tmp_path / "收件/a.zip", records)
    write_pack(tmp_path / "收件/again/b.ZIP.1", records[:2])
    (tmp_path / "收件/notes.txt").write_text("not a pack")
    done = cli("records", "收件", "--json")
    assert (done.status, "notes.txt" in done.err) == (0, True)
    keys = ("records", "repeats", "mismatches", "corrected", "overruled", "mismatches_overruled")
    assert [done.json[0][key] for key in keys] == [6, 2, 2, 4, 2, 1]
    assert [(row["phone"], row["answered"]) for row in rows_of("phone") if row["answered"] > 1] == [
        ("王", 4)
    ]
    assert Path("records/records.html").read_text("utf-8").count("<img") == 3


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
        [merged] = (history := merge_packs(order)).records
        assert (merged.correction, merged.note, len(merged.changes)) == ("c", "x", 3)
        assert history.picture(merged, "photo") == copies[0]["photo"]


def test_users_text_stays_text(cli, tmp_path):
    texts = ["=1+1", "#N/A", "007", "3-12", "<script>alert(1)</script>", "a\x00\uffff\u2028b"]
    write_pack(
        tmp_path / "a.zip", [record("a", sold_as="b", stall=t, note=t, inspector=t) for t in texts]
    )
    assert cli("records", "a.zip").status == 0
    assert {row["stall"] for row in rows_of("checks")} >= set(texts[:-1])
    book = openpyxl.load_workbook("records/records.xlsx")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type in "fe"]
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
    before, data = merge_packs([Pack(path)]).records[0], bytearray(path.read_bytes())
    data[place % len(data)] ^= flip
    (path := path.with_name("b.zip")).write_bytes(data)
    try:
        assert merge_packs([Pack(path)]).records == [before]
    except InputError as error:
        assert "b.zip" in str(error)


def test_an_unzipped_pack_is_read_like_the_zip(cli, tmp_path):
    with zipfile.ZipFile(write_pack(tmp_path / "a.zip", [record("a", sold_as="b")])) as pack:
        pack.extractall(tmp_path / "inbox/a")
    assert cli("records", "inbox", "--json").json == cli("records", "a.zip", "--json").json


def test_packs_under_a_top_folder_or_inside_a_mail_download_are_read(cli, tmp_path):
    one, two, three = (write_pack(tmp_path / f"{n}.zip", [record("a")]) for n in range(3))
    Path("inbox").mkdir()
    zipped_again(one, "inbox/finder.zip")
    with zipfile.ZipFile("inbox/mail.zip", "w") as mail:
        mail.write(two, "附件/two.zip")
        mail.write(zipped_again(three, "again.zip"), "three.zip.1")
        mail.writestr("message.txt", "Hello")
    assert cli("records", "inbox", "--json").json[0]["checks"] == 3
    with zipfile.ZipFile("inbox/mail.zip", "a") as mail:
        mail.writestr("cut.zip", one.read_bytes()[:99])
    assert "mail.zip: cut.zip: is cut short" in cli("records", "inbox").err


def test_a_bad_pack_can_be_left_out_whole(tmp_path):
    good = Pack(write_pack(tmp_path / "good.zip", [record("a", "good")]))
    bad = [*map(Pack, write_bad_packs(tmp_path / "bad"))]
    history = merge_good_packs([*bad, good])
    assert ([*history.faults], len(history.records)) == (bad, 1)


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
