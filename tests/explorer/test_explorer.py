"""The explorer, in one real browser, used with keys, clicks and taps."""

import re
import shutil
from datetime import date, timedelta
from itertools import combinations
from urllib.parse import quote

import pytest
from conftest import EXAMPLE, TODAY, Folder
from playwright.sync_api import expect, sync_playwright
from servers import program, serving

from wikigraph.check.run import Check
from wikigraph.explorer.publish import published_files, write_published

pytestmark = pytest.mark.slow

TITLE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
MARKUP = "<img src=x onerror=window.ran=1>"
HOSTILE = {
    "trap 100%.md": (
        f'---\ntitle: "{TITLE}"\ndescription: "<!--<script>{MARKUP}"\ntype: "{MARKUP}"\nstatus: "{MARKUP}"\n'
        f'tags: ["{MARKUP}"]\n"{MARKUP}": "[[plain]]"\nup: "[[plain]]"\n---\n'
        "[[<b>gone]] [run](javascript://%0Awindow.ran=1) [go](JavaScript:window.ran=1)\n\n"
        f'<script>window.ran = 1</script>\n\n{MARKUP}\n\n<a href="javascript:window.ran=1">press</a>\n\n'
        '![chart](http://127.0.0.1:9/chart.png) <iframe src="http://127.0.0.1:9/"></iframe>'
    ),
    "plain.md": "---\ntype: __proto__\n---\n",
}
DESKTOP = {"viewport": {"width": 1400, "height": 850}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "Debian's chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def watched(browser, screen):
    """Fails the test if a script throws, the content policy is broken, or anything foreign is loaded."""
    opened, faults = browser.new_page(**screen), []
    ours = re.compile(r"(file:.*|http://127.0.0.1:\d\d+)/(index.html|explorer/.*|api/.*|)$")
    opened.set_default_timeout(60_000)
    opened.on("pageerror", lambda error: faults.append(error.stack))
    opened.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    opened.on("request", lambda asked: ours.match(asked.url) or faults.append(asked.url))
    yield opened
    opened.close()
    assert faults == []


@pytest.fixture
def page(browser):
    yield from watched(browser, DESKTOP)


@pytest.fixture
def phone(browser):
    yield from watched(browser, PHONE)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Makes projects that last for all tests, and that none of them changes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WIKIGRAPH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield lambda: Folder(tmp_path_factory.mktemp("shared") / "project")


@pytest.fixture(scope="module")
def example(shared):
    folder = shared()
    shutil.copytree(EXAMPLE.parent, folder.root, dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="module")
def site(example):
    return published(example)


@pytest.fixture(scope="module")
def served(example):
    with serving(example) as root:
        yield root + "/"


@pytest.fixture(scope="module")
def large(shared):
    """400 pages. The most linked are the first, and only the last extend each other, in pairs."""

    def text(n):
        edge = f"extends: '[[p{n + 1}]]'\n" if n >= 300 and n % 2 == 0 else ""
        title = f"Minutes of the standing committee on river levels, number {n}"
        return f"---\ntitle: {title}\n{edge}---\n[[p0]] [[p{n // 4}]] [[p{n * 7 % 100}]] [[gone{n}]]"

    return published(shared().write({f"p{n}.md": text(n) for n in range(400)}))


def published(folder, with_text=True):
    files = published_files(Check(folder.compile(), today=TODAY), TODAY, with_text=with_text)
    write_published(folder.root.parent / "site", files)
    return (folder.root.parent / "site" / "index.html").as_uri()


def visit(page, root, path=None, rest=""):
    page.goto(root + "#/" + (f"page/{quote(path, safe='')}" if path else "") + rest)
    expect(page.locator("main[aria-busy=false]")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab(page, name):
    return page.locator("nav").get_by_role("link", name=name)


def title(page):
    return page.locator("#head h1")


def label(page, text):
    return page.locator(".labels a", has=page.locator("title", has_text=re.compile(f"^{text}$")))


def picture(page):
    """Where each dot is, by its title."""
    read = "dots => dots.map(dot => [dot.textContent, dot.getAttribute('transform')])"
    return dict(page.locator(".dots a").evaluate_all(read))


def arrows(page, style=""):
    """Each as `from name to`."""
    return page.locator(".edge" + style).evaluate_all("all => all.map(each => each.ariaLabel)")


def boxes(locator):
    return locator.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def assert_apart_and_on_screen(page, selector):
    found = boxes(page.locator(selector))
    assert found and all(0 <= box["left"] <= box["right"] <= page.viewport_size["width"] for box in found)
    for one, other in combinations(found, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 1, (one, other)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def retype(page, field, text):
    field.click()
    page.keyboard.press("Control+A")
    page.keyboard.press("Delete")
    page.keyboard.type(text)


def search(page, words):
    page.keyboard.press("/")
    page.keyboard.type(words)
    page.keyboard.press("Enter")


def run_query(page, text):
    retype(page, page.get_by_role("textbox", name="SPARQL"), text)
    page.keyboard.press("Control+Enter")


def scrolled(page, selector):
    return page.locator(selector).evaluate("box => box.scrollTop")


def wheel_to_rest(page, selector, distance):
    """Scrolls with the wheel, and gives where that ends."""
    box = page.locator(selector)
    box.hover()
    box.evaluate("box => { window.rest = new Promise(done => { box.onscrollend = () => done() }) }")
    page.mouse.wheel(0, distance)
    page.evaluate("() => window.rest")
    return scrolled(page, selector)


# The graph


def test_the_published_explorer_opens_from_disk(page, site):
    visit(page, site)
    assert len(picture(page)) == 27
    expect(page.locator("nav a")).to_have_text(["Graph", re.compile("Findings"), "Compounding"])
    assert_apart_and_on_screen(page, ".labels text")
    page.locator(".dots a", has_text="Tree Canopy").click()
    expect(title(page)).to_have_text("Tree Canopy")
    expect(page.locator("#panel .row", has_text="Street Cooling").first).to_contain_text("line 9")
    page.go_back()
    expect(title(page)).to_have_text("heat-study")


def test_a_label_opens_its_page_once_even_if_the_mouse_slips_or_clicks_twice(page, site):
    visit(page, site)
    for name in ("Cool Roofs", "Sensor Bias", "Shade Transect"):
        x, y = middle(label(page, name))
        page.mouse.move(x, y, steps=5)
        page.mouse.down()
        page.mouse.move(x + 1, y)
        page.mouse.up()
        expect(title(page)).to_have_text(name)
        page.go_back()
        expect(title(page)).to_have_text("heat-study")
    visit(page, site, "concepts/Tree Canopy.md")
    for target in (label(page, "Shade Transect"), page.locator("#panel a.node").first):
        name, steps = (
            target.evaluate("link => link.node?.title ?? link.textContent"),
            page.evaluate("history.length"),
        )
        page.mouse.dblclick(*middle(target), delay=40)
        expect(title(page)).to_have_text(name)
        assert page.evaluate("history.length") == steps + 1


def test_the_wheel_zooms_a_drag_pans_and_fit_undoes_both(page, site):
    visit(page, site)
    first, canvas = picture(page), page.locator("#canvas").bounding_box()
    page.mouse.move(canvas["x"] + 5, canvas["y"] + 5)
    page.mouse.down()
    page.mouse.move(canvas["x"] + 80, canvas["y"] + 5, steps=3)
    page.mouse.up()
    panned = picture(page)
    page.mouse.wheel(0, -300)
    page.wait_for_function("() => trail.place.zoom[0] > 1")
    zoomed = picture(page)
    assert first != panned != zoomed
    page.reload()
    expect(page.locator(".dots a")).to_have_count(27)
    assert picture(page) == zoomed
    button(page, "Show everything").click()
    assert picture(page) == first


def test_only_and_then_all_give_the_first_picture(page, site):
    visit(page, site)
    first = picture(page)
    for name in ("only decision", "only superseded_by"):
        button(page, name).click()
    assert arrows(page) == ["Coat Kiln Street superseded_by Plant Kiln Street First"]
    expect(page.locator(".edge .head")).to_have_count(1)
    expect(page.locator("#caption")).to_have_text("2 pages with these edges")
    for name in ("all types", "all edges"):
        button(page, name).click()
    assert picture(page) == first
    page.get_by_role("checkbox", name="file").check()
    expect(page.locator("#caption")).to_have_text("27 pages and 3 files")
    button(page, "Reset filters").click()
    assert picture(page) == first and page.url.endswith("#/")


def test_all_restores_rows_that_have_left_the_list(page, site):
    visit(page, site, "concepts/Tree Canopy.md", "?show=graph")
    button(page, "only supports").click()
    page.locator("#panel a.node", has_text="Street Tree Inventory").first.click()
    expect(title(page)).to_have_text("Street Tree Inventory")
    narrowed = len(picture(page))
    button(page, "all edges").click()
    assert len(picture(page)) > narrowed
    page.locator("#panel a.node", has_text="Tree Canopy").first.click()
    expect(title(page)).to_have_text("Tree Canopy")
    expect(page.locator("#filters input:not(:checked)")).to_have_count(0)


def test_filters_and_steps_are_in_the_address(page, site):
    visit(page, site)
    search(page, "tree canop")
    page.locator(".modes").get_by_text("Graph").click()
    expect(page.locator("#filters")).to_be_visible()
    assert "Shade Transect supports Tree Canopy" in arrows(page, ".typed")
    assert "Tree Canopy supported_by Shade Transect" in arrows(page, ".inferred")
    page.get_by_role("checkbox", name="supports").uncheck()
    assert not any("support" in each for each in arrows(page))
    page.get_by_role("checkbox", name="inferred").uncheck()
    assert arrows(page, ".inferred") == []
    before = len(picture(page))
    page.get_by_role("checkbox", name="entity").focus()
    page.keyboard.press("Space")
    expect(page.get_by_role("checkbox", name="entity")).to_be_focused()
    assert len(picture(page)) == before - 1
    button(page, "2 steps").click()
    chosen, address = picture(page), page.url
    assert len(chosen) > before
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".dots a")).to_have_count(len(chosen))
    assert picture(page) == chosen


def test_a_second_type_counts_and_an_edge_may_lead_to_a_file(page, folder):
    pages = {
        "a.md": "---\ntype: [concept, decision]\nsource: data.csv\n---\n",
        "b.md": "---\ntype: concept\n---\n",
    }
    visit(page, published(folder.write(pages | {"data.csv": ""})))
    button(page, "only decision").click()
    assert list(picture(page)) == ["a"]
    button(page, "all types").click()
    button(page, "only source").click()
    assert arrows(page) == ["a source wiki/data.csv"]


def test_a_large_wiki_is_never_drawn_whole_but_shows_the_edges_asked_for(page, large):
    visit(page, large)
    assert len(picture(page)) == 80
    expect(page.locator("#caption")).to_contain_text("The 80 most linked of 400 pages")
    button(page, "only extends").click()
    expect(page.locator("#caption")).to_have_text("100 pages with these edges")
    assert len(arrows(page, ".typed")) == 50
    visit(page, large, "p0.md", "?show=graph")
    expect(page.locator("#caption")).to_have_text("The closest 36 of 400 neighbours")


def test_edges_too_many_to_draw_still_come_in_pairs(phone, large):
    visit(phone, large)
    button(phone, "only extends").tap()
    assert len(picture(phone)) == 2 * len(arrows(phone, ".typed")) > 10


def test_the_panel_gives_reasons_both_ways_and_lists_pages_first(page, folder):
    a = "---\nsource: https://example.org/s\nextends: '[[z]]'\n---\nhttps://example.org/m [[z]]"
    visit(page, published(folder.write({"a.md": a, "z.md": ""})), "a.md")
    rows = [row.split("\n") for row in page.locator("#panel .row").all_inner_texts()]
    assert rows == [
        ["z", "line 3"],
        ["z", "line 5"],
        ["https://example.org/m", "line 5"],
        ["https://example.org/s", "line 2"],
        ["z", "inverse of extends"],
        ["https://example.org/s", "inverse of source"],
    ]


# Reading


def test_a_page_is_read_with_its_links_and_its_findings(page, folder):
    filler = "Filler.\n\n" * 80
    a = "---\nextends: '[[Gone]]'\n---\n# A\n\nOne.\n\n- Two [[Lost]]\n- [[b#Far down|three]]\n\nhttps://example.org/"
    visit(page, published(folder.write({"a.md": a, "b.md": f"{filler}## Far down\n\n{filler}"})), "a.md")
    expect(page.locator("#text .property + .notes")).to_contain_text("extends points to 'Gone'")
    expect(page.locator("#text li", has_text="Two").locator(".finding").first).to_contain_text("dead-link")
    expect(page.locator("#text a.web")).to_have_attribute("href", "https://example.org/")
    page.locator("#text").get_by_role("link", name="three").click()
    expect(page.get_by_role("heading", name="Far down")).to_be_in_viewport()
    before = scrolled(page, "#text")
    page.keyboard.press("PageDown")
    page.wait_for_function("top => document.getElementById('text').scrollTop > top", arg=before)
    page.locator("#panel").get_by_role("link", name="line 9").click()
    expect(page.locator("#text .aimed")).to_have_text("three")
    page.locator("#text").get_by_role("link", name="Lost").click()
    expect(page.locator("#head .kind")).to_have_text("missing page")


def test_without_text_a_page_has_its_graph_and_findings(page, folder):
    visit(page, published(folder.write({"a.md": "Words [[Lost]]"}), with_text=False), "a.md")
    expect(page.locator("#panel .finding").first).to_contain_text("dead-link")
    expect(page.locator("#filters")).to_be_visible()
    expect(page.locator(".modes, .to-line, .prose")).to_have_count(0)


def assert_text_stays_text(page):
    search(page, "window.ran")
    expect(title(page)).to_have_text(TITLE)
    expect(page.locator("#text .description")).to_have_text("<!--<script>" + MARKUP)
    expect(page.locator("#text")).to_contain_text("<script>window.ran = 1</script>")
    for words in ("run", "go", "press"):
        page.locator("#text").get_by_text(words, exact=True).click()
    forbidden = page.locator("main :is(img, script, iframe, b, a[href^='javascript:' i])")
    expect(forbidden).to_have_count(0)
    page.locator("#panel a", has_text="javascript:").click()
    expect(page.locator("#head .kind")).to_have_text("URL")
    tab(page, "Findings").click()
    expect(page.locator("#findings")).to_contain_text("<b>gone")
    expect(forbidden).to_have_count(0)
    assert page.evaluate("() => window.ran") is None


def test_markup_stays_text_when_published(page, folder):
    visit(page, published(folder.write(HOSTILE)))
    assert_text_stays_text(page)


def test_markup_stays_text_when_served(page, folder):
    with serving(folder.write(HOSTILE)) as root:
        visit(page, root + "/", rest="sparql")
        run_query(page, "SELECT ?title { ?page wg:up ?up ; rdfs:label ?title }")
        expect(page.locator("#result td")).to_have_text([TITLE])
        page.locator("#result").click()
        assert_text_stays_text(page)


# Findings, search and the chart


def test_the_findings_are_those_of_check(page, folder):
    folder.write({"a.md": "---\nextends: '[[Gone]]'\n---\n[[b]]", "b.md": "[[Lost]]"})
    visit(page, published(folder))
    tab(page, "Findings").click()
    findings = folder.json("check", "--today", "2026-06-30")["findings"]
    places = page.locator("#findings .place")
    expect(places).to_have_count(len(findings))
    assert sorted(places.all_inner_texts()) == sorted(f"{each['path']}:{each['line']}" for each in findings)
    expect(page.locator("#finding-count, #findings h1 small")).to_have_text([str(len(findings))] * 2)
    page.get_by_role("link", name="dead-edge").click()
    page.reload()
    expect(places).to_have_text(["a.md:2"])
    places.click()
    expect(page.locator("#text .aimed + .notes")).to_contain_text("extends points to 'Gone'")


def test_back_a_reload_and_a_tab_return_to_the_same_place(page, large):
    visit(page, large, rest="findings")
    page.get_by_role("link", name="dead-link").click()
    retype(page, page.get_by_role("searchbox", name="Filter findings"), "gone")
    page.get_by_role("button", name="Show more (300)").click()
    link = page.locator("#findings .place").nth(150)
    link.scroll_into_view_if_needed()
    top = scrolled(page, "#findings-sheet")
    for come_back in (page.go_back, tab(page, "Findings").click):
        link.click()
        expect(title(page)).to_be_visible()
        come_back()
        expect(link).to_be_focused()
        assert scrolled(page, "#findings-sheet") == top > 0
    page.reload()
    expect(link).to_be_focused()
    expect(page.locator("#findings .place")).to_have_count(300)
    expect(page.get_by_role("searchbox", name="Filter findings")).to_have_value("gone")
    assert scrolled(page, "#findings-sheet") == top


def test_search_reaches_every_match(page, large):
    visit(page, large)
    page.keyboard.press("/")
    page.keyboard.type("river levels")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    for _ in range(2):
        page.get_by_role("button", name="Show more").click()
    expect(page.locator("#found .match")).to_have_count(400)


def test_the_text_is_searched_when_served_and_a_match_opens_at_its_line(page, folder):
    filler = "## Part\n\nNothing to see in this part.\n\n" * 60
    pages = {f"p{n}.md": f"Gauge {n} reads the {'tide' if n < 25 else 'wind'}." for n in range(80)}
    with serving(folder.write(pages | {"a.md": f"{filler}## Birds\n\nA heron stood in the reeds."})) as root:
        visit(page, root + "/")
        search(page, "heron")
        expect(page.locator("#passages mark")).to_have_text(["heron"])
        folder.write({"b.md": "Another heron."})
        expect(page.locator("#passages mark")).to_have_count(2)
        page.locator("#passages .match", has_text="reeds").click()
        expect(page.locator("#text").get_by_text("A heron stood")).to_be_in_viewport()
        search(page, "tide")
        expect(page.locator("#passages .match")).to_have_count(20)
        button(page, "Show more").click()
        expect(page.locator("#passages .match")).to_have_count(25)
        page.reload()
        expect(page.locator("#passages .match")).to_have_count(25)


@pytest.mark.parametrize("screen", ["page", "phone"])
@pytest.mark.parametrize("weeks", [[0], [0, 1, 2, 9], [*range(60), *range(100, 130)], [0, 1, 600]])
def test_the_chart_has_every_week_in_its_place(request, folder, screen, weeks):
    page, days = (
        request.getfixturevalue(screen),
        [date(2013, 12, 23) + timedelta(weeks=week) for week in weeks],
    )
    log = "".join(f"## [{day}] ingest | Source\n\nTouched [[a]] and [[b]].\n\n" for day in days)
    visit(page, published(folder.write({"log.md": log, "a.md": "", "b.md": ""})), rest="compounding")
    expect(page.locator(".bar")).to_have_count(len(weeks))
    lefts = [box["left"] for box in boxes(page.locator(".bar"))]
    shares = [(left - lefts[0]) / (lefts[-1] - lefts[0] or 1) for left in lefts]
    assert shares == pytest.approx([week / (weeks[-1] or 1) for week in weeks], abs=0.001)
    years = {int(year) for year in page.locator(".chart .year").all_text_contents()}
    assert years and years <= set(range(days[0].year, days[-1].year + 1))
    assert_apart_and_on_screen(page, ".chart text")


# A phone


@pytest.mark.parametrize("path", [None, "p0.md"])
def test_on_a_phone_every_dot_has_a_label_and_a_tap_opens_it(phone, large, path):
    visit(phone, large, path, "?show=graph")
    names = phone.locator(".labels title").all_text_contents()
    assert len(names) == len(picture(phone)) - bool(path) >= 12
    assert_apart_and_on_screen(phone, ".labels text")
    for name in names[::4]:
        phone.touchscreen.tap(*middle(label(phone, name)))
        expect(title(phone)).to_have_text(name)
        phone.go_back()
        expect(title(phone)).not_to_have_text(name)


def test_on_a_phone_a_link_shows_the_new_title_and_back_the_old_place(phone, site):
    visit(phone, site, "concepts/Tree Canopy.md")
    link = phone.locator("#panel a.node", has_text="Shade Transect").last
    link.scroll_into_view_if_needed()
    top = phone.evaluate("scrollY")
    link.tap()
    expect(title(phone)).to_have_text("Shade Transect")
    expect(title(phone)).to_be_in_viewport(ratio=1)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    phone.go_back()
    expect(title(phone)).to_have_text("Tree Canopy")
    assert phone.evaluate("scrollY") == top > 800


def test_on_a_phone_search_rows_are_whole_and_only_is_visible(phone, large):
    visit(phone, large)
    expect(button(phone, "only extends")).to_have_css("opacity", "1")
    phone.get_by_role("combobox").tap()
    phone.keyboard.type("minutes 12")
    rows = phone.get_by_role("option")
    expect(rows).to_have_count(9)
    assert rows.evaluate_all("all => all.every(row => row.scrollWidth <= row.clientWidth)")
    assert_apart_and_on_screen(phone, "#matches .match")
    name = rows.nth(2).inner_text().split("\n")[0]
    rows.nth(2).tap()
    expect(title(phone)).to_have_text(name)


# The table


def test_the_table_gives_the_rows_of_list_for_what_was_clicked(page, example, served):
    def assert_rows(*options):
        rows = example.json("list", "--type", "concept", *options)["rows"]
        expect(page.locator("#pages td:first-child")).to_have_text([row["page"] for row in rows])
        expect(page.locator("#pages")).to_have_attribute("data-note", "")

    visit(page, served)
    tab(page, "Table").click()
    page.locator("#table-menu").get_by_role("link", name="concept").click()
    assert_rows()
    for _ in range(2):
        page.locator("#pages th").get_by_role("button", name="updated").click()
        expect(page.locator("#pages")).to_have_attribute("data-note", "")
    assert_rows("--sort=-updated")
    expect(page.locator("#pages th[aria-sort=descending] button")).to_be_focused()
    page.locator("#pages .tags").get_by_role("button", name="path").click()
    expect(page.locator("#pages th").last).to_have_text("path")
    page.get_by_label("Key").focus()
    for typed, key in (("title", "Tab"), ("contains", "Tab"), ("cool", "Enter")):
        page.keyboard.type(typed)
        page.keyboard.press(key)
    assert_rows("--sort=-updated", "--where", "title~cool")
    page.reload()
    assert_rows("--sort=-updated", "--where", "title~cool")
    expect(page.locator("#pages td").last).to_contain_text("concepts/")
    page.get_by_role("link", name="Open as SPARQL").click()
    expect(page.locator("#result")).to_contain_text("Cool Roofs")
    page.go_back()
    button(page, "Remove title~cool").click()
    assert_rows("--sort=-updated")
    page.locator("#pages td:first-child a", has_text="Sensor Bias").click()
    expect(title(page)).to_have_text("Sensor Bias")


def test_the_table_names_a_key_that_no_page_has(phone, served):
    visit(phone, served, rest="table?where=updatde>2026")
    expect(phone.locator("#pages .fault")).to_contain_text("Did you mean 'updated'?")
    button(phone, "Remove updatde>2026").tap()
    expect(phone.locator("#pages td").first).to_be_visible()
    assert_apart_and_on_screen(phone, "nav a")
    assert phone.evaluate("document.documentElement.scrollWidth") == 390


# SPARQL


def test_named_queries_give_the_rows_of_the_command(page, example, served):
    visit(page, served, rest="sparql")
    page.get_by_role("link", name="ancestors").click()
    retype(page, page.get_by_role("textbox", name="page"), "Cool Roofs")
    expect(page.locator("#result")).to_have_attribute("data-note", re.compile("before your change"))
    page.keyboard.press("Enter")
    rows = example.run("query", "ancestors", "--param", "page=Cool Roofs", "--format", "csv").stdout
    for _ in range(2):
        expect(page.locator("#result td")).to_have_text(",".join(rows.splitlines()[1:]).split(","))
        expect(page.locator("#result")).to_have_attribute("data-note", "")
        page.reload()


def test_a_typed_query_outlives_a_link_a_reload_and_another_query(page, served):
    visit(page, served, rest="sparql")
    text, editor = "SELECT ?file {\n?file a wg:File }", page.get_by_role("textbox", name="SPARQL")
    run_query(page, text)
    page.locator("#result a", has_text="raw/").first.click()
    expect(page.locator("#head .kind")).to_have_text("file")
    page.go_back()
    expect(page.locator("#result a")).to_have_count(3)
    editor.click()
    page.keyboard.press("Control+End")
    page.keyboard.type(" LIM")
    page.reload()
    expect(editor).to_have_value(text + " LIM")
    expect(page.locator("#result a")).to_have_count(3)
    page.get_by_role("link", name="hubs").click()
    expect(editor).not_to_have_value(text + " LIM")
    page.get_by_role("link", name="Your own query").click()
    expect(editor).to_have_value(text + " LIM")
    expect(page.locator("#result .fault")).to_contain_text("Line 2: SPARQL syntax error")


# Edits


def test_an_edit_leaves_the_reader_in_place(page, folder):
    def text(heading):
        return f"# {heading}\n\n" + "".join(f"Paragraph [[n{n}]]\n\n" for n in range(60))

    with serving(folder.write({"a.md": text("Before")})) as root:
        visit(page, root + "/", "a.md")
        page.locator("#panel").get_by_role("button", name="Show more").click()
        tops = {box: wheel_to_rest(page, box, 400) for box in ("#text", "#panel")}
        focused = page.evaluate("document.activeElement.textContent")
        folder.configure("name = ")
        expect(page.get_by_role("alert")).to_contain_text("config.toml")
        folder.configure("").write({"a.md": text("After")})
        expect(title(page)).to_have_text("After")
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.locator("#panel a.node")).to_have_count(60)
        assert {box: scrolled(page, box) for box in tops} == tops and all(tops.values())
        expect(page.locator("#panel").get_by_role("link", name=focused, exact=True)).to_be_focused()


def test_an_edit_refreshes_the_rows_and_leaves_the_typing(page, folder):
    bad = {"../.wiki/queries/explore/bad.rq": "# param: = 3\nASK {}"}
    with serving(folder.write({"a.md": "[[Gone]]"} | bad)) as root:
        visit(page, root + "/", rest="sparql")
        page.get_by_role("link", name="bad").click()
        expect(page.locator("#result")).to_contain_text("bad.rq:1: write a parameter")
        page.get_by_role("link", name="Your own query").click()
        run_query(page, "SELECT ?page { ?page a wg:MissingPage } ORDER BY ?page")
        expect(page.locator("#result a")).to_have_text(["Gone"])
        page.keyboard.type(" LIMIT")
        folder.write({"a.md": "[[Gone]] [[Lost]]"})
        expect(page.locator("#result a")).to_have_text(["Gone", "Lost"])
        page.keyboard.type(" 1")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#result a")).to_have_text(["Gone"])
