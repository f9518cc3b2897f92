"""The page in Chromium, which must be on PATH."""

import shutil

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from tests.server.sites import MARKUP, serving
from whoosh_tfidf import create_app

pytestmark = pytest.mark.browser

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def address(collection):
    app = create_app(collection)

    async def behind_a_proxy(scope, receive, send):
        """At /bare it answers with no slash, and is not told of its prefix."""
        if scope.get("path") in ("/", "/bare"):
            return await app(scope | {"path": "/"}, receive, send)
        return await site(scope, receive, send)

    site = Starlette(routes=[Mount("/find/me", app)])
    with serving(behind_a_proxy) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium, and put `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, address):
    complaints = []

    def visit(path="/", **options):
        page = browser.new_page(**options)
        page.set_default_timeout(10_000)
        page.on("pageerror", complaints.append)
        page.on("console", lambda line: "Policy" in line.text and complaints.append(line.text))
        page.on("request", lambda r: r.url.startswith(address) or complaints.append(r.url))
        page.goto(address + path)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert complaints == []


def wait_for(page, status):
    page.get_by_role("status").filter(has_text=status).wait_for()


def titles(page):
    return page.locator("h2").all_inner_texts()


@pytest.mark.parametrize("path", ["/", "/find/me", "/find/me/", "/bare"])
def test_results_come_as_you_type_at_any_address(visit, path):
    page = visit(path)
    page.evaluate("window.notReloaded = true")
    page.get_by_role("searchbox").press_sequentially("keys dictio")
    wait_for(page, "2 results for “keys dictionary”")
    assert titles(page) == ["Dictionaries", "Sorting lists"]
    assert page.locator("mark").first.inner_text() == "dictionary"
    assert page.evaluate("window.notReloaded") and page.url.endswith("?q=keys+dictio")


def test_a_late_answer_does_not_replace_a_newer_one(visit):
    page = visit()
    # This fetch holds back the first answer, and cannot be aborted.
    page.evaluate("""() => {
        const real = fetch, held = new Promise(resolve => window.release = resolve);
        window.fetch = async url => {
            const body = await (await real(url)).text();
            if (url.includes("soup")) { document.body.dataset.held = 1; await held; }
            return { text: async () => body };
        };
    }""")
    page.get_by_role("searchbox").fill("soup")
    page.locator("[data-held]").wait_for()
    page.get_by_role("searchbox").fill("sort")
    wait_for(page, "“sort”")
    page.evaluate("release(); new Promise(resolve => setTimeout(resolve))")
    assert titles(page) == ["Sorting lists"]


def test_back_undoes_a_page_a_filter_and_a_run_of_typing(visit):
    page = visit("/?q=sort")
    for text in ("leek", "soup"):
        page.get_by_role("searchbox").fill(text)
        wait_for(page, f"“{text}”")
    page.get_by_role("link", name="winter").click()
    wait_for(page, "20 results")
    page.get_by_role("link", name="Next").click()
    page.get_by_text("11–20").wait_for()
    page.go_back()
    page.get_by_text("1–10").wait_for()
    page.go_back()
    wait_for(page, "25 results")
    page.go_back()
    wait_for(page, "“sort”")
    assert page.get_by_role("searchbox").input_value() == "sort"


def test_back_from_a_hit_returns_to_the_typed_results(visit):
    page = visit()
    page.get_by_role("searchbox").fill("sort")
    page.get_by_role("link", name="Sorting lists").click()
    page.wait_for_url("**/howto/sorting.html")
    page.go_back()
    wait_for(page, "“sort”")
    assert page.get_by_role("searchbox").input_value() == "sort"


def test_the_keyboard_reaches_everything(visit):
    page = visit()
    page.locator("input:focus").wait_for()
    page.keyboard.type("dictionery\n")
    page.get_by_text("Did you mean").wait_for()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    wait_for(page, "2 results")
    for key in ("/", "ArrowDown", "ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    page.locator("#hit-2 .why").wait_for()
    assert page.locator(":focus").inner_text() == "Hide why"
    assert page.get_by_role("searchbox").input_value() == "dictionary"


def test_it_works_without_javascript(visit):
    page = visit("/bare", java_script_enabled=False)
    page.get_by_role("searchbox").fill("soup")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="summer").click()
    page.locator("#why-2").click()
    page.locator("#hit-2 .why").wait_for()
    assert len(titles(page)) == 5


def test_markup_stays_text_and_a_script_url_is_no_link(visit):
    page = visit()
    page.get_by_role("searchbox").fill("hostile onerror")
    wait_for(page, "2 results")
    assert titles(page)[0] == f"Hostile {MARKUP}"
    assert page.locator("#hit-1 h2 a, img, main script").count() == 0
    assert page.title() == "hostile onerror – Search"


def test_a_server_that_does_not_answer_is_reported(visit):
    page = visit("/?q=soup")
    page.route("**/*", lambda route: route.abort())
    page.get_by_role("searchbox").fill("sort")
    wait_for(page, "did not answer")
    assert titles(page) == []


@pytest.mark.parametrize(("scheme", "paper"), [("light", "255, 255, 255"), ("dark", "20, 23, 27")])
def test_it_fits_a_phone_in_light_and_dark(visit, scheme, paper):
    phone = {"viewport": {"width": 320, "height": 640}, "color_scheme": scheme}
    page = visit("/?q=hostile+text+list&why=dict", **phone)
    assert page.locator(".why").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == f"rgb({paper})"
