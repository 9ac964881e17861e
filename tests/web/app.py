"""Driving the web app as an inspector would. Screens are left in build/screens, to be looked at."""

from playwright.sync_api import expect

from cutlens_benchmarks.browser import RECORDS
from helpers import REPOSITORY

_FAULTS = """() => [
  ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
  ...[...document.querySelectorAll("button, select, input, textarea")]
    .filter((each) => each.checkVisibility())
    .filter((each) => {
      const target = each.closest("label") ?? each;
      const { width, height } = target.getBoundingClientRect();
      return Math.min(width, height) < 48 || !(each.ariaLabel || target.textContent.trim());
    })
    .map((each) => `small or nameless: ${each.outerHTML.slice(0, 80)}`),
]"""


def look(page, name):
    assert page.evaluate(_FAULTS) == []
    page.screenshot(path=REPOSITORY / f"build/screens/web-{name}.png")


def pick(page, photo, button="#pick_photo"):
    """Gives the headline, or what is said in its place."""
    page.evaluate("document.querySelector('#verdict, #status')?.classList.add('old')")
    with page.expect_file_chooser() as chooser:
        page.click(button)
    chooser.value.set_files(photo)
    said = page.locator("#verdict:not(.old) h2, #status:not(.old)")
    return said.filter(has_not_text="…").inner_text()


def records(page, count):
    """Once that many have been kept."""
    for _ in range(100):
        if len(found := page.evaluate(RECORDS)) == count:
            break
        page.wait_for_timeout(50)
    assert len(found) == count
    return found


def answer(page, number=0):
    """Presses a button of the question on show."""
    page.locator("dialog[open] button").nth(number).click()


def send(page, path, choice=0, arrives=True):
    page.click("#send_records")
    answer(page, choice)
    expect(page.locator("dialog[open]")).to_contain_text(".zip")
    with page.expect_download() as download:
        answer(page)
    download.value.save_as(path)
    answer(page, 0 if arrives else 1)
    return path


def restore(page, pack):
    page.click("#more")
    with page.expect_file_chooser() as chooser:
        answer(page, 1)
    chooser.value.set_files(pack)
    answer(page)
    said = page.locator("dialog[open]:has(button) p").inner_text()
    answer(page)
    return said
