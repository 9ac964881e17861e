import json
import zipfile

from playwright.sync_api import expect

from packs import change, record, write_bad_packs, write_pack
from web.app import answer, look, pick, records, restore, send


def test_the_office_confirms_its_records(page, photos, phone_bundle, cli, tmp_path):
    for photo in photos.values():
        pick(page, photo)
        page.select_option("#sold_as", "marbled")
    records(page, 3)
    expect(page.locator("#notice_may_be_cleared")).to_be_visible()
    page.click("#history")
    send(page, tmp_path / "a.zip", arrives=False)
    expect(page.locator("#unsent")).to_have_text("Not yet sent: 3 of 3")
    send(page, tmp_path / "a.zip")
    expect(page.locator("#unsent")).to_have_text("Not yet sent: 0 of 3")
    expect(page.locator("#notice_may_be_cleared")).to_have_count(0)
    page.locator(".entry").first.click()
    page.fill("#stall", "later")
    page.click("#back")
    [counts] = cli(
        "records", "a.zip", send(page, tmp_path / "b.zip"), "--bundle", phone_bundle, "--json"
    ).json
    assert [counts[key] for key in ("records", "repeats", "mismatches")] == [3, 1, 2]
    assert counts["reruns"].keys() <= {"confirmed", "borderline"}


def test_restoring_merges_logs_keeps_unknown_keys_and_twice_changes_nothing(page, tmp_path):
    early, late = change("correction", None, "b", 5), change("correction", None, "c", 6)
    packs = [
        write_pack(
            tmp_path / "1.zip", [record("a", "one", correction="c", changes=[late], unknown=[1])]
        ),
        write_pack(tmp_path / "2.zip", [record("a", "one", correction="b", changes=[early])]),
    ]
    page.click("#history")
    said = [restore(page, pack) for pack in packs * 2]
    assert [[line for line in each.splitlines() if line.endswith("1")] for each in said] == [
        ["New: 1"],
        ["Updated: 1"],
        ["Already here: 1"],
        ["Already here: 1"],
    ]
    for pack in packs:
        pack.unlink()
    with zipfile.ZipFile(send(page, tmp_path / "again.zip")) as pack:
        again = json.loads(pack.read("records.jsonl"))
    assert (again["correction"], again["changes"], again["unknown"]) == ("c", [early, late], [1])
    assert again["sha256"]["photo"]


def test_a_bad_pack_is_refused_whole(page, tmp_path):
    page.click("#history")
    for pack in write_bad_packs(tmp_path / "bad"):
        cause = (
            "newer version"
            if "newer" in pack.name
            else "too large"
            if "bomb" in pack.name
            else "damaged"
        )
        said = restore(page, pack)
        assert said.startswith("Not restored") and cause in said, (pack.name, said)
    records(page, 0)


def test_a_full_store_loses_nothing_already_kept(new_phone, host, photos, tmp_path):
    page = new_phone(opens=False)
    limit = {"origin": host.server.url.rstrip("/"), "quotaSize": 150_000}
    page.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", limit)
    page.goto(host.url)
    answer(page)
    expect(page.locator("#notice_not_offline")).to_be_visible(timeout=30_000)
    kept = 0
    while kept < 30:
        assert pick(page, photos["marbled"]) == "marbled"
        page.wait_for_timeout(400)
        if page.locator("dialog").count():
            break
        kept += 1
    expect(page.locator("dialog")).to_contain_text("storage is full")
    look(page, "full")
    answer(page)
    assert 0 < len(records(page, kept)) < 30
    page.click("#history")
    with zipfile.ZipFile(send(page, tmp_path / "a.zip", arrives=False)) as pack:
        assert len(pack.namelist()) == 2 * kept + 2


def test_a_chat_apps_browser_is_warned_of(new_phone):
    page = new_phone(user_agent="Mozilla/5.0 (iPhone) MicroMessenger/8.0.50")
    expect(page.locator("#notice_chat_app")).to_be_visible()


def test_history_format_1_opens(page, host):
    """Never edit this to suit new code: phones hold such databases."""
    page.goto(f"{host.url}release.json")
    page.evaluate(
        """async () => {
        await new Promise((done) => { indexedDB.deleteDatabase("cutlens").onsuccess = done; });
        const request = indexedDB.open("cutlens", 1);
        request.onupgradeneeded = () => {
          const records = request.result.createObjectStore("records", { keyPath: "record.id" });
          records.createIndex("sample", "record.sample");
          records.createIndex("sent", "sent");
          records.put({ sent: 1, record: {
            id: "a", sample: "a", time: "2027-01-01T09:30:00.000+08:00", phone: "p", task: "t",
            inspector: "", stall: "3", note: "", model: "ff", outcome: "recognised",
            label: "y", confidence: 0.9, probabilities: { x: 0.1, y: 0.9 }, sold_as: "x",
            correction: null, changes: [], reason: null,
            sha256: { photo: null, input: null, original: null } } });
          request.result.createObjectStore("pictures");
          request.result.createObjectStore("phone").put({ id: "p", inspector: "王" }, "phone");
        };
        await new Promise((done) => { request.onsuccess = done; });
    }"""
    )
    page.goto(f"{host.url}#history")
    expect(page.locator(".entry .check")).to_contain_text("Mismatch")
    expect(page.locator("#unsent")).to_have_text("Not yet sent: 0 of 1")
