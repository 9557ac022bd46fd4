"""Use build/site in headless Chromium as a reader would, at desktop and phone size.

The site is served from this process, and any request for another address is refused. Name some
pages, such as `index notebooks/08`, to open only those. Screenshots go to build/screenshots.
"""

import csv
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import gemergence
from gemergence.compendium import notebooks, report

ROOT = Path(__file__).resolve().parents[1]
SITE = ROOT / "build" / "site"
SCREENSHOTS = ROOT / "build" / "screenshots"
SCREENS = {"desktop": (1366, 900), "phone": (390, 844)}
TERMS = ["reading", "spinner", "rebel", "nats", "floor", "transfer-entropy", "surrogate"]
SEARCHES = ["autonomy", "surrogates", "spinner", "granger"]

# Wait for the equations, the pictures and the fonts, and then for site.js to add its cues.
SETTLE = """async () => {
    await window.MathJax?.startup?.promise;
    for (const image of document.images) image.loading = "eager";
    await Promise.allSettled([...document.images].map(image => image.decode()));
    await document.fonts.ready;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""

# What no page may have: the elements to look at, and a test in JavaScript of each one, `e`.
FAULTS = {
    "a picture is missing": ("img", "!e.naturalWidth"),
    "a picture has no description": ("article img", "e.alt.split(' ').length < 6"),
    "a picture can't be enlarged": ("article img", "!e.closest('a.enlarge')"),
    "a picture offers no numbers": (".picture", "!e.querySelector('a[href$=\".csv\"]')"),
    # A figure's 8-point type is then 9 px on a phone, and 7 px on a desktop until it is enlarged.
    "a picture is too small to read": (
        ".picture img:not(.gallery img)",
        "e.clientWidth < (innerWidth < 736 ? 0.69 : 0.52) * e.naturalWidth",
    ),
    "maths is not typeset": (".math:not(:has(mjx-math)), mjx-merror", "true"),
    "the page is wider than the screen": ("html", "e.scrollWidth > innerWidth"),
    "something is out of sight, with no cue": (
        "article *:not(mjx-container *)",
        "e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX != 'visible'"
        " && !e.previousElementSibling?.matches('.cue:not([hidden])')",
    ),
    "a card names no source": (
        ".card",
        "!/Seth|Channon and Damper|neither paper/.test(e.querySelector('strong').textContent)",
    ),
    "a docstring is garbled": (
        "dl.py dd > p",
        r"/Alias for field number|^\$\w+$|^-{4,}$|^:/m.test(e.textContent)",
    ),
    "a sentence is taken for a type": ("dl.py .field-list > dt", "e.textContent == 'Type:'"),
}


def page_faults(page: Page) -> Iterator[str]:
    """What is wrong with the page that is open."""
    for fault, (selector, test) in FAULTS.items():
        start = "(e.src || e.id || e.textContent).trim().slice(0, 70)"
        script = f"all => all.filter(e => {test}).map(e => {start})"
        yield from (f"{fault}: {found!r}" for found in page.eval_on_selector_all(selector, script))
    for address in page.eval_on_selector_all(".files [href$='.csv']", "a => a.map(e => e.href)"):
        text = page.evaluate("async at => (await fetch(at)).text()", address)
        rows = list(csv.reader(text.splitlines(keepends=True)))
        if len(rows) < 2 or len({len(row) for row in rows}) > 1:
            yield f"{address} is not a table"


def enlarging_faults(page: Page, screenshot: Path) -> Iterator[str]:
    """Enlarge the page's first picture, fit it to the screen, and close it."""
    if not (pictures := page.locator(".picture img")).count():
        return
    width = "e => e.decode().then(() => e.clientWidth)"
    before = pictures.first.evaluate(width)
    page.get_by_role("link", name="Enlarge", exact=True).first.click()
    enlarged = page.locator("dialog[open] img")
    if enlarged.evaluate(width) <= before:
        yield "a picture is no larger when it is enlarged"
    page.screenshot(path=screenshot)
    page.get_by_role("button", name="Fit the screen").click()
    if enlarged.evaluate(width) > page.evaluate("innerWidth"):
        yield "an enlarged picture doesn't fit the screen when asked to"
    page.keyboard.press("Escape")
    enlarged.wait_for(state="detached")


def content_faults(page: Page) -> Iterator[str]:
    """Whether the pages that a reader looks for hold what they should."""
    page.goto("index.html")
    if report.headline(report.summary()) not in page.inner_text("article").replace("’", "'"):
        yield "the home page doesn't give the result"
    everything = notebooks.load_all(ROOT / "notebooks")
    for source in [*(notebook.path for notebook in everything), *(ROOT / "docs").rglob("*.md")]:
        address = source.relative_to(ROOT).with_suffix(".html").as_posix()
        if page.locator(f".sidebar-tree a[href='{address}']").count() != 1:
            yield f"the menu doesn't list {address} once"
    page.goto("gallery.html")
    for picture in [*ROOT.glob("figures/*.png"), *ROOT.glob("figures/*.gif")]:
        if not page.locator(f".card img[src$='/{picture.name}']").count():
            yield f"the gallery lacks {picture.name}"
    page.goto("docs/glossary.html")
    yield from (f"the glossary lacks {t}" for t in TERMS if not page.locator(f"#{t}").count())
    page.goto("genindex.html")
    for name in gemergence.__all__:
        if not page.locator(f"article a[href$='gemergence.{name}']").count():
            yield f"the API reference lacks {name}"


def search_faults(page: Page) -> Iterator[str]:
    """Every result from the manual must come before any other."""
    for word in SEARCHES:
        page.goto(f"search.html?q={word}")
        page.get_by_text("Search finished").wait_for()
        script = "links => links.map(link => link.getAttribute('href').includes('docs/'))"
        in_manual = page.eval_on_selector_all("#search-results li > a", script)
        if not any(in_manual) or in_manual != sorted(in_manual, reverse=True):
            yield f"a search for {word} doesn't put the manual first"


def visit(page: Page, paths: list[Path], screen: str) -> Iterator[str]:
    """Open each page, photograph it, and give its faults."""
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("requestfailed", lambda request: errors.append(f"can't load {request.url}"))
    page.on("response", lambda reply: reply.status < 400 or errors.append(f"no {reply.url}"))
    for path in paths:
        page.goto(path.as_posix())
        page.evaluate(SETTLE)
        name = "-".join(path.with_suffix(".png").parts)
        page.screenshot(path=SCREENSHOTS / screen / name, full_page=True)
        page.eval_on_selector_all("article details", "all => all.forEach(e => e.open = true)")
        page.evaluate(SETTLE)
        errors += page_faults(page)
        errors += enlarging_faults(page, SCREENSHOTS / screen / "enlarged" / name)
        yield from (f"{path} ({screen}): {error}" for error in errors)
        errors.clear()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Serve a folder to this machine alone, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def main(*starts: str) -> int:
    if not (chromium := shutil.which("chromium")):
        sys.exit("chromium is not on the PATH.")
    paths = [path.relative_to(SITE) for path in sorted(SITE.rglob("*.html"))]
    if not (paths := [path for path in paths if path.as_posix().startswith(starts or "")]):
        sys.exit(f"There is no such page in {SITE}. Has `make site` been run?")
    found: list[str] = []
    with serving(SITE) as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def new_page(width: int, height: int) -> Page:
            page = browser.new_page(base_url=home, viewport={"width": width, "height": height})
            page.route(lambda address: not address.startswith(home), lambda route: route.abort())
            return page

        for screen, size in SCREENS.items():
            found += visit(new_page(*size), paths, screen)
        page = new_page(*SCREENS["desktop"])
        found += [*content_faults(page), *search_faults(page)]
        page.screenshot(path=SCREENSHOTS / "search-results.png")
    print("\n".join(found) or f"No faults. See the screenshots in {SCREENSHOTS}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
