"""The page in a real browser. Its pictures are left in build/screens, to be looked at."""

import csv
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from cutlens_benchmarks.generated_trays import generate_tray
from helpers import REPOSITORY, save
from kernels import MOULDY, drawn_kernels


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    assert path, "These tests need Chromium or Chrome, which `make browser` installs"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, server):
    faults = []

    def open_it(width=1100, locale="en-GB"):
        page = browser.new_page(viewport={"width": width, "height": 750}, locale=locale)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request", lambda r: r.url.startswith((server.url, "blob:")) or faults.append(r.url)
        )
        page.goto(server.url)
        expect(page.locator("#task option")).to_have_count(3)
        return page

    yield open_it
    assert faults == []


@pytest.fixture
def photo(mutton_folders):
    def named(folder, name="a.jpg"):
        content = (mutton_folders / folder / "piece-1/shot-1.jpg").read_bytes()
        return {"name": name, "mimeType": "image/jpeg", "buffer": content}

    return named


def send(page, files, screen):
    page.locator("#photos").set_input_files(files)
    expect(page.locator("#download")).to_be_visible(timeout=60_000)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("Promise.all([...document.images].map(i => i.decode())).then(() => true)")
    page.screenshot(path=REPOSITORY / f"build/screens/{screen}.png", full_page=True)
    return page.locator("h2").all_inner_texts()


def test_many_photos_give_verdicts_heat_maps_and_a_spreadsheet(open_page, photo):
    page = open_page()
    broken = {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"text"}
    files = [photo("loin", "=羊.jpg"), broken, photo("羊后腿")]
    assert send(page, files, "photos") == ["Hind shank", "Not judged", "Loin"]
    expect(page.locator("article img")).to_have_count(2)
    with page.expect_download() as download:
        page.click("#download")
    content = download.value.path().read_bytes()
    rows = list(csv.DictReader(content.decode("utf-8-sig").splitlines()))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [(row["photo"], row["label (Chinese)"]) for row in rows] == [
        ("'=羊.jpg", "羊背脊"),
        ("notes.jpg", ""),
        ("a.jpg", "羊后腿"),
    ]
    page.click("#language")
    assert page.locator("h2").all_inner_texts() == ["羊后腿", "未能判定", "羊背脊"]


def test_a_dropped_photo_is_judged_once(open_page, photo):
    page = open_page()
    transfer = page.evaluate_handle(
        """bytes => { const t = new DataTransfer();
        t.items.add(new File([new Uint8Array(bytes)], "a.jpg")); return t; }""",
        list(photo("loin")["buffer"]),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    expect(page.locator("h2")).to_have_text(["Loin"], timeout=60_000)


def test_a_sample_that_disagrees_says_so_in_chinese_on_a_phone(open_page, photo):
    page = open_page(360, "zh-CN")
    page.select_option("#mode", "sample")
    files = [photo("loin", "很长的名字" * 20 + ".jpg"), photo("Fore Shank")]
    assert send(page, files, "sample") == ["无法确定", "羊背脊", "羊前腿"]
    expect(page.locator("#results")).to_contain_text("结果不一致")


def test_a_tray_is_counted_and_marked(open_page, tmp_path):
    kernels = drawn_kernels(30, 100) + drawn_kernels(10, 101, colour=MOULDY)
    page = open_page()
    page.select_option("#task", "籽粒")
    page.select_option("#mode", "tray")
    tray = save(generate_tray(kernels, (15, 15, 15), 0).image, tmp_path / "tray.jpg", quality=95)
    assert send(page, tray, "tray") == ["40 kernels"]
    expect(page.locator("#results")).to_contain_text("by count and not by mass")


def test_names_and_labels_stay_text_and_a_large_file_is_explained(open_page, photo, server):
    page = open_page(360)
    page.select_option("#task", "odd")
    large = {"name": "large.jpg", "mimeType": "image/jpeg", "buffer": bytes(5_100_000)}
    assert send(page, [photo("loin", server.markup), large], "markup")[1] == f"{server.markup}a"
    assert server.markup in page.locator("article small").all_inner_texts()
    expect(page.locator("#results")).to_contain_text("over the limit of 5 MB")
    expect(page.locator("img")).to_have_count(1)
    with page.expect_download() as download:
        page.click("#download")
    assert 'large.jpg","error"' in download.value.path().read_text("utf-8")


def test_both_languages_have_every_word(open_page):
    english, chinese = open_page().evaluate(
        """import("/words.js").then(({ WORDS }) =>
        Object.values(WORDS).map((each) => [...Object.keys(each), ...Object.keys(each.advice)]))"""
    )
    assert english == chinese
