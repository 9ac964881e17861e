import re

from cutlens_benchmarks.browser import chromium
from packs import change, record, write_pack


def test_one_record_prints_on_one_page(cli, tmp_path):
    long = "很长的备注 and more\n" * 120
    changes = [change("note", long[:n], long[: n + 1], n % 60) for n in range(40)]
    changes.append(change("note", "", long, 59))
    fields = {
        "sold_as": "b",
        "note": long,
        "stall": "摊" * 100,
        "inspector": "名" * 100,
        "input": b"x",
    }
    records = [
        record("a", changes=changes, practice=True, correction="c", **fields) for _ in range(4)
    ]
    write_pack(tmp_path / "a.zip", records)
    wanted = records[2]["id"]
    assert cli("records", "a.zip", "--sheet", wanted).status == 0
    with chromium() as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        for name in ("records.html", f"{wanted}.html"):
            page.goto((tmp_path / "records" / name).as_uri())
            if name == "records.html":
                page.click(f"#r-{wanted} .open")
            assert page.locator("article:visible").count() == 1
            assert wanted in page.inner_text("body")
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    assert all(url.startswith(("file:", "data:")) for url in requests)
