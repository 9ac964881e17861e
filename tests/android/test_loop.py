"""From the app's own packs to a next model. PackTest.kt makes the verdicts, and restores them."""

import json
import shutil
import subprocess
import zipfile

import openpyxl

from cutlens_benchmarks.browser import PHONE, Host, chromium, open_app
from cutlens_training.runs import Run
from web import app as web


def test_corrections_make_the_next_model(cli, jvm, junit, bundle, run, mutton_folders, tmp_path):
    packs = [jvm.outputs / name for name in ("first-phone.zip", "second-phone.zip")]
    done = cli("records", *packs, "--bundle", bundle, "--json")
    [counts] = done.json
    assert (done.status, counts["reruns"]) == (0, {"confirmed": 14})
    assert [counts[key] for key in ("records", "repeats", "corrected")] == [14, 1, 10]
    assert counts["mismatches"] > 0
    headings, *rows = openpyxl.load_workbook("records/records.xlsx").active.values
    last = dict(zip((heading.split()[0] for heading in headings), rows[-1], strict=True))
    assert (last["note"], last["inspector"]) == ("on the second phone", "王 017")
    assert last["check"].startswith("cannot tell")
    with zipfile.ZipFile(packs[0]) as pack:
        assert not any(b"Exif" in pack.read(name) for name in pack.namelist())

    photos = shutil.copytree(mutton_folders, tmp_path / "photos")
    assert "Added: 10" in cli("import", *packs, "--into", photos).out
    trained = cli("train", photos, "--task", "mutton", "--after", run.path, "--out", "next")
    assert trained.status == 0, trained.err
    following = Run(tmp_path / "next")
    parts = {each.name: each.part for each in following.audit.examples}
    assert all(parts[each.name] == each.part for each in run.audit.examples)
    new = [each.group for each in following.audit.examples if "field-sample" in each.name]
    assert (len(new), len(set(new)), len(following.audit.others)) == (9, 6, 1)
    assert following.settings.parent == run.settings.id

    field = shutil.copytree(jvm.work / "fixtures/field", tmp_path / "field")
    for old, label in {
        "marbled": "loin",
        "speckled": "fore shank",
        "striped": "hind shank",
    }.items():
        (field / old).rename(field / label)
    compared = cli("compare", bundle, "next", field, "--json")
    [result] = compared.json
    assert compared.status == 0
    assert result["new"]["accuracy"] >= result["old"]["accuracy"] > 0.8


def test_a_history_of_format_2_reaches_the_office(cli, jvm, junit):
    assert cli("records", jvm.outputs / "format-2.zip", "--json").json[0]["records"] == 2
    with zipfile.ZipFile(jvm.outputs / "format-2.zip") as pack:
        oldest = json.loads(pack.read("records.jsonl").splitlines()[-1])
    assert oldest["time"] == "2026-12-31T09:30:00+08:00"
    assert [kind for kind, checksum in oldest["sha256"].items() if checksum] == ["photo"]


def test_packs_go_between_the_two_apps(jvm, junit, site):
    with chromium() as browser, Host(site) as host:
        page = open_app(browser.new_context(**PHONE, locale="en-GB"), host.url)
        web.pick(page, jvm.work / "fixtures/loin.jpg")
        page.select_option("#sold_as", "striped")
        page.click("#history")
        assert "New: 14" in web.restore(page, jvm.outputs / "first-phone.zip")
        *androids, own = web.records(page, 15)
        assert own.keys() == androids[0].keys()
        web.send(page, jvm.outputs / "from-web.zip", choice=1)
        relay = [*jvm.junit, "org.cutlens.app.WebPackRelay"]
        subprocess.run(relay, capture_output=True, timeout=120, check=True)
        assert web.restore(page, jvm.outputs / "to-web.zip").endswith(
            "Updated: 1\nAlready here: 14"
        )
        assert web.records(page, 15)[-1]["note"] == "seen on Android"
        page.click("#more")
        with page.expect_download() as download:
            web.answer(page)
        assert download.value.path().read_bytes() == (jvm.outputs / "history.csv").read_bytes()
