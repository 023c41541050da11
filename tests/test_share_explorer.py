"""The explorer, in a real browser."""

import shutil

import pytest
from conftest import EXAMPLE
from playwright.sync_api import expect, sync_playwright
from servers import program, serving

TITLE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
MARKUP = "<img src=x onerror=window.ran=1>"
HOSTILE = {
    "trap 100%.md": (
        f'---\ntitle: "{TITLE}"\ndescription: "<!--<script>{MARKUP}"\ntype: "{MARKUP}"\nstatus: "{MARKUP}"\n'
        f'tags: ["{MARKUP}"]\n"{MARKUP}": "[[plain]]"\nup: "[[plain]]"\n---\n'
        "[[<b>gone]] [run](javascript://%0Awindow.ran=1)"
    ),
    "plain.md": "---\ntype: __proto__\n---\n",
}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "Debian's chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, the content policy is broken, or another host is asked."""
    opened, faults = browser.new_page(viewport={"width": 1400, "height": 850}), []
    opened.set_default_timeout(60_000)
    opened.on("pageerror", lambda error: faults.append(error.stack))
    opened.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    opened.on(
        "request",
        lambda asked: asked.url.startswith(("file:", "http://127.0.0.1:")) or faults.append(asked.url),
    )
    yield opened
    opened.close()
    assert faults == []


@pytest.fixture
def example(folder):
    shutil.copytree(EXAMPLE.parent, folder.root, dirs_exist_ok=True)
    return folder


def open_published(page, folder):
    folder.run("publish", "--force", "--today", "2026-06-30")
    page.goto((folder.root / ".wiki" / "dist" / "index.html").as_uri())


def drawn(page, what="nodes"):
    """What the drawing library was given, once the layout has settled."""
    page.wait_for_selector("#canvas[aria-busy=false]")
    return page.evaluate(f"() => app.graph.drawing.{what}.get()")


def search(page, words):
    expect(page.locator("#loading")).to_be_hidden()
    page.get_by_role("combobox").fill(words)
    page.keyboard.press("Enter")


def test_the_published_explorer_opens_from_disk(page, example):
    open_published(page, example)
    nodes = drawn(page)
    assert len(nodes) == 27 and len({node["color"]["background"] for node in nodes}) == 8
    expect(page.get_by_text("SPARQL")).to_have_count(0)
    place = page.evaluate("""() => {
        const { network } = app.graph.drawing;
        return network.canvasToDOM(network.getPosition(app.wiki.byKey.get("concepts/Tree Canopy.md").id));
    }""")
    page.locator("#canvas").click(position=place)
    expect(page.locator("#panel h1")).to_have_text("Tree Canopy")
    expect(page.locator("#panel a", has_text="Street Cooling").first).to_contain_text("line 9")
    expect(page.locator("#panel a", has_text="Shade Transect").first).to_contain_text("inverse of supports")
    page.go_back()
    expect(page.locator("#panel h1")).to_have_text("heat-study")
    page.get_by_role("link", name="Compounding").click()
    figures = example.json("metrics")["compounding"]
    expect(page.locator("#compounding .tile strong").first).to_have_text(f"{figures['ratio']:.2f}")
    expect(page.locator(".bar")).to_have_count(len(figures["weekly"]))


def test_filters_change_the_drawing_and_inferred_edges_are_dashed(page, example):
    def named_edges():
        return {
            (edge["label"], bool(edge.get("dashes"))) for edge in drawn(page, "edges") if edge.get("label")
        }

    open_published(page, example)
    search(page, "tree canop")
    expect(page.locator("#panel h1")).to_have_text("Tree Canopy")
    assert {("supports", False), ("supported_by", True), ("up", False)} <= named_edges()
    page.get_by_role("checkbox", name="supports").uncheck()
    assert not {"supports", "supported_by"} & {name for name, _ in named_edges()}
    page.get_by_role("checkbox", name="inferred").uncheck()
    assert not any(edge.get("dashes") for edge in drawn(page, "edges"))
    before = len(drawn(page))
    page.get_by_role("checkbox", name="entity").uncheck()
    assert len(drawn(page)) == before - 1
    page.get_by_role("button", name="2 steps").click()
    assert len(drawn(page)) > before


def test_the_findings_are_those_of_check(page, folder):
    folder.write({"a.md": "---\nextends: '[[Gone]]'\n---\n[[b]]", "b.md": "[[Lost]]"})
    open_published(page, folder)
    page.locator("nav").get_by_role("link", name="Findings").click()
    findings = folder.json("check", "--today", "2026-06-30")["findings"]
    places = page.locator("#findings .place")
    expect(places).to_have_count(len(findings))
    assert sorted(places.all_inner_texts()) == sorted(f"{each['path']}:{each['line']}" for each in findings)
    page.get_by_role("button", name="dead-edge").click()
    expect(places).to_have_text(["a.md:2"])
    places.click()
    expect(page.locator("#panel .finding").first).to_contain_text("extends points to 'Gone'")


def assert_text_stays_text(page):
    search(page, "window.ran")
    expect(page.locator("#panel h1")).to_have_text(TITLE)
    expect(page.locator("#panel .description")).to_have_text("<!--<script>" + MARKUP)
    assert len(drawn(page)) == 4
    page.locator("#panel a", has_text="javascript:").click()
    expect(page.locator("#panel .kind")).to_have_text("URL")
    page.locator("nav").get_by_role("link", name="Findings").click()
    expect(page.locator("#findings")).to_contain_text("<b>gone")
    expect(page.locator("main img, main script, main b, a[href^='javascript:']")).to_have_count(0)
    assert page.evaluate("() => window.ran") is None


def test_a_script_tag_stays_text_when_published(page, folder):
    open_published(page, folder.write(HOSTILE))
    assert_text_stays_text(page)


def test_a_script_tag_stays_text_when_served(page, folder):
    with serving(folder.write(HOSTILE)) as root:
        page.goto(root + "/#/sparql")
        expect(page.locator("#result table")).to_be_visible()
        page.get_by_role("textbox", name="SPARQL").fill(
            "SELECT ?title { ?page wg:up ?up ; rdfs:label ?title }"
        )
        page.get_by_role("button", name="Run").click()
        expect(page.locator("#result td")).to_have_text([TITLE])
        assert_text_stays_text(page)


def test_the_sparql_box_runs_named_queries_and_explains_errors(page, example):
    with serving(example) as root:
        page.goto(root + "/#/sparql")
        page.get_by_role("button", name="ancestors").click()
        page.get_by_role("textbox", name="page").fill("Cool Roofs")
        page.get_by_role("button", name="Run").click()
        rows = example.run("query", "ancestors", "--param", "page=Cool Roofs", "--format", "csv").stdout
        expect(page.locator("#result td")).to_have_text(",".join(rows.splitlines()[1:]).split(","))
        page.get_by_role("button", name="Your own query").click()
        for text, shown in (("ASK {}", "true"), ("DESCRIBE wg:up", "up_of"), ("SELECT {", "syntax error")):
            page.get_by_role("textbox", name="SPARQL").fill(text)
            page.keyboard.press("Control+Enter")
            expect(page.locator("#result")).to_contain_text(shown)


def test_the_open_page_follows_edits(page, folder):
    with serving(folder.write({"a.md": "# Before"})) as root:
        page.goto(root + "/#/page/a.md")
        expect(page.locator("#panel h1")).to_have_text("Before")
        folder.configure("name = ")
        expect(page.get_by_role("alert")).to_contain_text("config.toml")
        folder.configure("").write({"a.md": "# After"})
        expect(page.locator("#panel h1")).to_have_text("After")
        expect(page.get_by_role("alert")).to_be_hidden()


def test_a_large_wiki_is_never_drawn_whole(page, folder):
    open_published(
        page, folder.write({f"p{n}.md": f"[[p0]] [[p{n // 2}]] [[p{n * 7 % 500}]]" for n in range(500)})
    )
    assert len(drawn(page)) == 80
    expect(page.locator("#caption")).to_contain_text("most linked of 500 pages")
    search(page, "p0")
    expect(page.locator("#caption")).to_have_text("The closest 36 of 499 neighbours")
    assert len(drawn(page)) == 37
