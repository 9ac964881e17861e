import csv
import dataclasses
import io

import pillow_heif
import pytest
from PIL import Image
from playwright.sync_api import expect

from cutlens_core.tasks import Label
from helpers import save
from web.app import answer, look, pick, records


@pytest.mark.parametrize(("locale", "scheme"), [("en-GB", "light"), ("zh-CN", "dark")])
def test_every_screen(new_phone, host, photos, tmp_path, locale, scheme):
    page = new_phone(opens=False, locale=locale, color_scheme=scheme, permissions=["camera"])

    def visit(name, selector):
        expect(page.locator(selector).first).to_be_visible(timeout=20_000)
        look(page, f"{locale[:2]}-{name}")

    page.goto(host.url)
    visit("inspector", "dialog")
    answer(page)
    visit("start", "body[data-offline]")
    pick(page, photos["marbled"])
    page.select_option("#sold_as", "striped")
    page.fill("#stall", "东门 3")
    page.evaluate("document.querySelector('main').scrollTo(0, 0)")
    visit("verdict", "#show_heat")
    pick(page, photos["striped"], "#pick_for_sample")
    visit("sample", ".refusal")
    page.click("#take_photo")
    visit("viewfinder", "#hint.answer")
    page.click("#record_frame")
    page.select_option("#correction", "striped")
    page.locator("#facts").scroll_into_view_if_needed()
    visit("edited", "#facts")
    page.click("#models")
    visit("models", "[type=radio]")
    page.click("#back")
    page.click("#history")
    visit("history", ".entry img[src]")
    page.click("#more")
    visit("more", "dialog")
    answer(page, 3)
    page.click("#send_records")
    answer(page)
    visit("send", "dialog:has-text('.zip')")
    answer(page, 1)
    page.locator(".entry").last.click()
    visit("record", "#picture")
    page.set_viewport_size({"width": 720, "height": 360})
    visit("landscape", "#delete")


def test_a_verdict_is_checked_corrected_and_kept(page, photos):
    assert pick(page, photos["marbled"]) == "marbled"
    expect(page.locator("#verdict")).to_be_focused()
    for label, badge in {"marbled": "✓ Match", "striped": "✕ Mismatch"}.items():
        page.select_option("#sold_as", label)
        expect(page.locator(".check")).to_have_text(badge)
    page.locator("#note").press_sequentially("=1+1")
    page.select_option("#correction", "_other")
    page.click("#language")
    page.reload()
    page.click("#history")
    expect(page.locator(".entry")).to_contain_text("实际是：都不是")
    [record] = records(page, 1)
    assert (record["label"], record["inspector"], record["time"][-6:]) == (
        "marbled",
        "王 017",
        "+08:00",
    )
    assert [each["to"] for each in record["changes"]] == ["marbled", "striped", "=1+1", "_other"]
    page.click("#more")
    with page.expect_download() as download:
        answer(page)
    [row] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (row["check"], row["check_zh"], row["note"]) == ("mismatch", "不相符", "'=1+1")


def test_deleting_the_photo_that_disagreed_gives_no_match(page, photos):
    pick(page, photos["marbled"])
    page.select_option("#sold_as", "marbled")
    assert pick(page, photos["striped"], "#pick_for_sample") == "Not sure"
    records(page, 2)
    page.click("#history")
    page.locator(".entry").first.click()
    page.click("#delete")
    answer(page, 1)
    expect(page.locator(".entry .check")).to_have_text(["? Not checked"])


def test_the_history_can_be_filtered(page, photos):
    for stall, sold_as in [("3", "marbled"), ("3", "striped"), ("4", "striped")]:
        pick(page, photos["marbled"])
        page.select_option("#sold_as", sold_as)
        page.fill("#stall", stall)
    page.click("#history")
    expect(page.locator(".entry")).to_have_count(3)
    page.check("#only_mismatches")
    expect(page.locator(".entry")).to_have_count(2)
    page.select_option("#by_stall", "3")
    page.select_option("#by_day", index=1)
    expect(page.locator(".entry")).to_have_count(1)


def test_a_bad_photo_gets_a_reason_and_the_next_one_works(page, photos, tmp_path):
    goods = Image.open(photos["marbled"])
    files = {"empty": b"", "text": b"not a photo, though long enough to be one"}
    for name, image, options in [
        ("small.jpg", goods, {}),
        ("large.jpg", goods.resize((3000, 2400)), {}),
        ("progressive.jpg", goods, {"progressive": True}),
        ("a.png", goods, {}),
        ("a.webp", goods, {}),
    ]:
        whole = save(image, tmp_path / name, **options).read_bytes()
        files[f"cut-{name}"] = whole[: len(whole) * 2 // 3]
    files["cut-then-closed"] = files["cut-large.jpg"] + b"\xff\xd9"
    pillow_heif.from_pillow(goods).save(heic := io.BytesIO())
    for name, data in (files | {"a.heic": heic.getvalue()}).items():
        assert "damaged" in pick(page, {"name": name, "mimeType": "image/jpeg", "buffer": data}), (
            name
        )
    unended = (tmp_path / "large.jpg").read_bytes()[:-2]
    assert pick(page, {"name": "a", "mimeType": "", "buffer": unended}) == "marbled"
    assert (
        pick(page, save(Image.new("L", (16320, 12240), 9), tmp_path / "200.jpg"))
        == "Retake the photo"
    )
    assert "250 megapixels" in pick(
        page, save(Image.new("1", (17000, 15000)), tmp_path / "255.png")
    )
    assert pick(page, photos["striped"]) == "striped"
    records(page, 3)


def test_the_viewfinder_hints_and_then_names_and_one_tap_records_that_frame(new_phone):
    page = new_phone(permissions=["camera"])
    page.click("#take_photo")
    for text in ("Too dark", "striped"):
        page.wait_for_function(
            "(text) => document.querySelector('#hint')?.textContent === text", arg=text
        )
    box = page.locator("#viewfinder").bounding_box()
    assert box["width"] == pytest.approx(box["height"])
    page.evaluate("window.track = document.querySelector('video').srcObject.getTracks()[0]")
    page.click("#record_frame")
    assert [each["label"] for each in records(page, 1)] == ["striped"]
    assert page.evaluate("track.readyState") == "ended"


def test_refusing_the_camera_leaves_picking_a_photo(page, photos):
    page.click("#take_photo")
    expect(page.locator("#notice_no_camera")).to_be_visible()
    assert [pick(page, photos["striped"], button) for button in ("#take_photo", "#pick_photo")] == [
        "striped"
    ] * 2


def test_several_models_whose_names_stay_text(new_phone, host, model, photos):
    markup = "<img src=x onerror=alert(1)>"
    labels = tuple(Label(name=name, en=markup + name) for name in ("__proto__", "2", "1"))
    task = model.metadata.task.model_copy(update={"name": "odd", "en": markup})
    odd = model.metadata.model_copy(update={"task": task, "labels": labels})
    host.publish(model, dataclasses.replace(model, metadata=odd))
    page = new_phone()
    pick(page, photos["marbled"])
    page.click("#models")
    page.check("#model-1")
    expect(page.locator("dialog")).to_have_count(0)
    page.click("#back")
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.locator("#pick_for_sample")).to_have_count(0)
    page.reload()
    expect(page.locator("h1")).to_have_text(markup)
    assert pick(page, photos["marbled"]) == f"{markup}__proto__"
    expect(page.locator("img")).to_have_count(0)


def test_over_plain_http_it_judges_and_says_what_is_missing(new_phone, host, photos):
    page = new_phone(opens=False)
    page.goto(host.plain_url)
    expect(page.locator("#problem_needs_https")).to_be_visible()
    assert pick(page, photos["striped"]) == "striped"
    page.select_option("#sold_as", "marbled")
    expect(page.locator(".check")).to_contain_text("Mismatch")
    expect(page.locator("dialog")).to_have_count(0)
