"""The language server, under pytest-lsp's client with the abilities of VS Code, which counts in UTF-16."""

import asyncio
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from wikigraph import Wiki, WikigraphError
from wikigraph.cli.lsp import lsp
from wikigraph.lsp.text import Text

pytestmark = pytest.mark.slow

WIKI = {
    "../.wiki/config.toml": "",
    "index.md": "[[Shade]] [[Tree Canopy]] [[Heat]]\n",
    "Tree Canopy.md": "---\ntype: concept\naliases: [Crown]\n---\n"
    "# Tree Canopy\n\nLeaves *over* [[Heat]].\n\n"
    "## Café cover\n\nText.\n\n### By street\n\nText.\n\n## Limits\n\nText.\n",
    "Shade.md": '---\ntype: concept\nextends: "[[Tree Canopy]]"\n---\n# Shade\n',
    "city/Heat.md": "---\ntype: place\nward: 3\ndescription: Hot <b>days</b>.\n---\r\n"
    "😀 [cover](../Tree%20Canopy.md#café-cover) [[Shade]] ![map](map.png)\r\n",
    "city/map.png": "",
}
CURSOR = "‸"


def index_at(text, position):
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)
    before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return sum(map(len, lines[: position.line])) + len(before)


def covered(text, place):
    return text[index_at(text, place.start) : index_at(text, place.end)]


def with_edits(text, edits):
    spans = [
        (index_at(text, each.range.start), index_at(text, each.range.end), each.new_text) for each in edits
    ]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.texts, self.version = client, folder, {}, 0
        self.wiki = folder.wiki

    def uri(self, name):
        return (self.wiki / name).as_uri()

    def name(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.wiki).as_posix()

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.wiki / name).read_bytes().decode()

    async def start(self, root=None, capabilities=None):
        abilities = capabilities or pytest_lsp.client_capabilities("visual-studio-code")
        root_uri = (root or self.folder.root).as_uri()
        await self.client.initialize_session(types.InitializeParams(abilities, root_uri=root_uri))

    def type(self, name, text):
        """Returns the document and the position of the cursor's mark, as a request takes them."""
        before, uri, self.version = text.partition(CURSOR)[0], self.uri(name), self.version + 1
        text = text.replace(CURSOR, "")
        self.client.diagnostics.pop(uri, None)
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(self.version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            document = types.TextDocumentItem(uri, "markdown", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))
        self.texts[name] = text
        position = types.Position(
            before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        )
        return {"text_document": types.TextDocumentIdentifier(uri), "position": position}

    def close(self, name):
        del self.texts[name]
        closed = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(closed))

    async def findings(self, name, until=lambda found: True):
        """Each rule with the text that it underlines."""
        async with asyncio.timeout(120):
            while True:
                if (sent := self.client.diagnostics.get(self.uri(name))) is not None:
                    found = {(each.code, covered(self.text(name), each.range)) for each in sent}
                    if until(found):
                        return found
                await asyncio.sleep(0.01)

    async def completed(self, text, name="new.md"):
        """For each item, what the cursor's line becomes."""
        at = self.type(name, text)
        answer = await self.client.text_document_completion_async(types.CompletionParams(**at))
        results = (with_edits(self.texts[name], [each.text_edit]) for each in answer.items)
        return [each.split("\n")[at["position"].line].rstrip("\r") for each in results]

    async def actions(self, name, text):
        at = self.type(name, text)
        place, context = types.Range(at["position"], at["position"]), types.CodeActionContext([])
        params = types.CodeActionParams(at["text_document"], place, context)
        return await self.client.text_document_code_action_async(params)

    def places(self, locations):
        return [(name := self.name(each.uri), covered(self.text(name), each.range)) for each in locations]

    def edited(self, edit):
        """The new text of each file, or its new name."""
        results = {}
        for step in edit.document_changes:
            if isinstance(step, types.RenameFile):
                results["from " + self.name(step.old_uri)] = self.name(step.new_uri)
            else:
                name = self.name(step.text_document.uri)
                results[name] = with_edits(self.text(name), step.edits)
        return results


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "wikigraph", "lsp"]))
async def client(isolated, lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, folder):
    return Editor(client, folder.write(WIKI))


@pytest.mark.asyncio
async def test_findings_underline_their_own_text_as_it_is_typed(editor):
    await editor.start()
    head = "---\ntype: concpet\ncreated: 😀 soon\n"
    head += 'extends: ["[[Tree Canopy]]", "[[Gone]]"]\nextnds: "[[Heat]]"\n---\n'
    body = "a\fb\u2028c\n😀 [[Heat]] é [[no/where|x]] [[Heat#Nope]] 😀 [[Crown]] [a](lost.md)\n"
    editor.type("Shade.md", (head + body).replace("\n", "\r\n"))
    assert await editor.findings("Shade.md") == {
        ("unknown-type", "concpet"),
        ("bad-date", "😀 soon"),
        ("dead-edge", "[[Gone]]"),
        ("one-way-edge", "[[Tree Canopy]]"),
        ("misspelt-key", "extnds"),
        ("dead-link", "[[no/where|x]]"),
        ("dead-link", "[a](lost.md)"),
        ("dead-anchor", "[[Heat#Nope]]"),
        ("loose-link", "[[Crown]]"),
    }
    editor.folder.write(dict.fromkeys(("a.md", "b.md", "c.md", "d.md"), "[[Light Rain]]"))
    editor.type("a.md", "[[Heat]] [[Light Rain]].")
    assert ("wanted-page", "[[Light Rain]]") in await editor.findings("a.md")
    editor.type("Shade.md", "---\ntype: concept\n---\n[[Heat]]\n")
    assert await editor.findings("Shade.md") == set()
    assert (editor.wiki / "Shade.md").read_text() == WIKI["Shade.md"]


@pytest.mark.asyncio
async def test_findings_follow_other_buffers_and_the_disk(editor):
    await editor.start()
    editor.type("index.md", WIKI["index.md"] + "[[Rain]]\n")
    assert await editor.findings("index.md") == {("stale-index-entry", "[[Rain]]")}
    editor.type("Rain.md", "Not saved.")
    await editor.findings("index.md", until=lambda found: not found)
    editor.close("Rain.md")
    await editor.findings("index.md", until=bool)
    editor.folder.write({"Rain.md": "Caf\xe9".encode("cp1252")})
    await editor.findings("index.md", until=lambda found: not found)
    editor.type("Rain.md", "Café")
    assert ("bad-encoding", "Café") in await editor.findings("Rain.md")
    editor.close("Rain.md")
    async with asyncio.timeout(120):
        while editor.client.diagnostics[editor.uri("Rain.md")]:
            await asyncio.sleep(0.01)


@pytest.mark.asyncio
async def test_a_new_baseline_counts_without_an_edit(editor):
    editor.folder.configure('baseline = "known.json"').run("check", "--write-baseline", "known.json")
    editor.folder.write({"Shade.md": "[[no/where]]"})
    await editor.start()
    editor.type("Shade.md", "[[no/where]]")
    assert ("dead-link", "[[no/where]]") in await editor.findings("Shade.md")
    editor.folder.run("check", "--write-baseline", "known.json")
    await editor.findings("Shade.md", until=lambda found: not found)


@pytest.mark.asyncio
async def test_findings_are_those_of_check(editor, sample_wiki):
    shutil.rmtree(editor.folder.root)
    shutil.copytree(sample_wiki, editor.wiki)
    await editor.start()
    expected = Wiki(editor.wiki).check()
    names = sorted({each.path for each in expected if (editor.wiki / each.path).is_file()})[:20]
    assert names
    for name in names:
        editor.type(name, editor.text(name))
    for name in names:
        await editor.findings(name)
        sent = editor.client.diagnostics[editor.uri(name)]
        assert [(each.code, each.range.start.line + 1, each.message) for each in sent] == [
            (each.rule, each.line, f"{each.message}\n{each.help}") for each in expected if each.path == name
        ]


@pytest.mark.asyncio
async def test_a_half_typed_config_gives_one_message_and_then_all_works_again(editor):
    await editor.start()
    at = editor.type("index.md", WIKI["index.md"] + "[[Ra‸in]]\n")
    assert await editor.findings("index.md")
    editor.folder.configure('name = "x"\n[rules\n')
    await editor.findings("index.md", until=lambda found: not found)
    assert await editor.client.text_document_hover_async(types.HoverParams(**at)) is None
    editor.wiki = editor.folder.root
    assert await editor.findings(".wiki/config.toml") == {(None, "")}
    (message,) = editor.client.messages
    assert "config.toml:2: this is not valid TOML" in message.message
    for typed in ('\n\nflavor = "obs', '\n\nflavor = "obs"', "\n\nflavr = 1", ""):
        editor.type(".wiki/config.toml", typed)
        editor.folder.configure(typed)
        wanted = {(None, typed.strip())} if typed else set()
        await editor.findings(".wiki/config.toml", until=wanted.__eq__)
    editor.wiki = editor.folder.wiki
    await editor.findings("index.md", until=bool)


@pytest.mark.asyncio
@pytest.mark.parametrize("resolves", [True, False])
async def test_a_code_action_mends_one_finding_in_unsaved_text(editor, resolves):
    await editor.start(capabilities=None if resolves else types.ClientCapabilities())

    async def mended(text):
        (action,) = await editor.actions("Shade.md", text)
        assert (action.edit is None) == resolves
        return editor.edited((await editor.client.code_action_resolve_async(action)).edit)

    assert await mended("😀 [[Cro‸wn]]\r\n[[crown]]") == {"Shade.md": "😀 [[Tree Canopy|Crown]]\r\n[[crown]]"}
    back = await mended('---\nextends: "[[Tree Canopy‸]]"\nrequires: "[[Heat]]"\n---\n')
    assert list(back) == ["Tree Canopy.md"] and re.search(r"extended_by:\W+Shade]]", back["Tree Canopy.md"])
    assert not await editor.actions("Shade.md", "[a](no/‸where-else.md)\n[[Crown]]")
    editor.folder.write({"city/where-else.md": ""})
    assert await mended("[a](no/‸where-else.md)") == {"Shade.md": "[a](city/where-else.md)"}
    assert (editor.wiki / "Tree Canopy.md").read_text(encoding="utf-8") == WIKI["Tree Canopy.md"]


@pytest.mark.asyncio
async def test_completion(editor):
    await editor.start()
    cases = {
        "a\r\n😀 [[tree-c‸": ["😀 [[Tree Canopy]]"],
        "[[crow‸]] [[Heat]]": ["[[Tree Canopy]] [[Heat]]"],
        "[[sh‸xx|label]]": ["[[Shade|label]]"],
        "[[sh‸ and [[Heat]]": ["[[Shade]] and [[Heat]]"],
        "[a](tree%20‸)": ["[a](Tree%20Canopy.md)"],
        "[a](hea‸": ["[a](city/Heat.md)"],
        "[[Tree Canopy#c‸]]": ["[[Tree Canopy#Tree Canopy]]", "[[Tree Canopy#Café cover]]"],
        "[a](Tree%20Canopy.md#caf‸)": ["[a](Tree%20Canopy.md#café-cover)"],
        "## Own: part\n[a](#‸)": ["[a](#own-part)"],
        "[[Shade|sh‸": [],
        "[[Nothing#‸": [],
        "```sh\nif [[sh‸\n```": [],
        "[a](https://sh‸": [],
        "exten‸": [],
        "---\nextend‸\n---\n": ["extends: ", "extended_by: "],
        "---\nextends: x\nextend‸\n---\n": ["extended_by: "],
        "---\r\nwar‸: 1\r\n---\r\n": ["ward: 1"],
        "---\ntype: conc‸\n---\n": ["type: concept"],
        "---\ntype: pla‸\n---\n": ["type: place"],
        "---\nextends: sha‸\n---\n": ['extends: "[[Shade]]"'],
        "---\nextends:\n  - Heat\n  - 'sha‸\n---\n": ["  - '[[Shade]]'"],
        '---\nextends: [Heat, "sha‸"]\n---\n': ['extends: [Heat, "[[Shade]]"]'],
        '---\nextends: "[[sha‸]]"\n---\n': ['extends: "[[Shade]]"'],
        "---\ntitle: sha‸\n---\n": [],
    }
    assert {text: await editor.completed(text) for text in cases} == cases


@pytest.mark.asyncio
async def test_completion_writes_links_as_the_wikis_tool_does(editor):
    await editor.start()
    for flavor, text, wanted in (
        ("mkdocs", "[a](Tree%20Canopy.md#caf‸)", "[a](Tree%20Canopy.md#cafe-cover)"),
        ("dendron", "## Own part\n[[#‸]]", "[[#own-part]]"),
        ("github-wiki", "[[label|sha‸]]", "[[label|Shade]]"),
    ):
        editor.folder.configure(f'flavor = "{flavor}"')
        assert await editor.completed(text) == [wanted]


@pytest.mark.asyncio
async def test_definition_references_hover_and_symbols(editor, tmp_path):
    (link := tmp_path / "by a link").symlink_to(editor.folder.root)
    editor.wiki = link / "wiki"
    await editor.start(root=link)
    client = editor.client

    async def defined(text):
        at = editor.type("new.md", text)
        return editor.places(await client.text_document_definition_async(types.DefinitionParams(**at)))

    async def referred(name, text):
        params = types.ReferenceParams(types.ReferenceContext(True), **editor.type(name, text))
        return editor.places(await client.text_document_references_async(params))

    async def hovered(text):
        answer = await client.text_document_hover_async(types.HoverParams(**editor.type("new.md", text)))
        return answer and answer.contents.value

    assert await defined("\r\n😀😀😀[[Shade]]‸[[Tree Canopy#limits]]") == [("Tree Canopy.md", "## Limits")]
    assert await defined("---\nextends: He‸at\n---\n") == [("city/Heat.md", "")]
    assert await defined("[![a](city/m‸ap.png)](Shade.md)") == [("city/map.png", "")]
    assert await defined("## Own\n[[#O‸wn]]") == [("new.md", "## Own")]
    assert await defined("[[Nowh‸ere]]") == await defined("😀😀😀‸ [[Shade]]") == []

    cover = ("city/Heat.md", "[cover](../Tree%20Canopy.md#café-cover)")
    assert await referred("new.md", "[[Cro‸wn]]") == [
        ("Shade.md", "[[Tree Canopy]]"),
        cover,
        ("index.md", "[[Tree Canopy]]"),
        ("new.md", "[[Crown]]"),
    ]
    assert await referred("Tree Canopy.md", WIKI["Tree Canopy.md"].replace("Café", "Ca‸fé")) == [cover]
    assert await referred("new.md", "[[Go‸ne]] [[gone|x]]") == [
        ("new.md", "[[Gone]]"),
        ("new.md", "[[gone|x]]"),
    ]

    assert (await hovered("[[Cro‸wn]]")).split("\n\n") == [
        "**Tree Canopy**",
        "concept · Tree Canopy.md · linked from 4 pages",
        r"Leaves \*over\* Heat.",
        r"- extended\_by: Shade",
    ]
    assert r"Hot \<b\>days\</b\>." in await hovered("[[He‸at]]")
    assert (
        len({await hovered(f"---\n{line}\n---\n") for line in ("ty‸pe: x", "type: con‸cept", "u‸p: x")}) == 3
    )

    def tree(symbols):
        return {each.name: (each.range.end.line, tree(each.children)) for each in symbols}

    canopy = types.TextDocumentIdentifier(editor.uri("Tree Canopy.md"))
    assert tree(await client.text_document_document_symbol_async(types.DocumentSymbolParams(canopy))) == {
        "Tree Canopy": (19, {"Café cover": (15, {"By street": (15, {})}), "Limits": (19, {})})
    }
    (symbol,) = await client.workspace_symbol_async(types.WorkspaceSymbolParams("crown"))
    assert (symbol.name, symbol.location.uri) == ("Tree Canopy", canopy.uri)


@pytest.mark.asyncio
async def test_rename_moves_the_page_and_its_links(editor):
    await editor.start()
    client = editor.client

    async def renamed(text, name, page="Shade.md"):
        params = types.RenameParams(new_name=name, **editor.type(page, text))
        return editor.edited(await client.text_document_rename_async(params))

    async def moving(*pairs):
        files = [types.FileRename(*map(editor.uri, pair)) for pair in pairs]
        edit = await client.workspace_will_rename_files_async(types.RenameFilesParams(files))
        return edit and editor.edited(edit)

    at = editor.type("Shade.md", "😀 [[Tree ‸Canopy]]")
    prepared = await client.text_document_prepare_rename_async(types.PrepareRenameParams(**at))
    assert prepared.placeholder == "Tree Canopy"
    assert await renamed("Unsaved 😀 [[Tree ‸Canopy#Limits]]\r\n", "Roof") == {
        "Shade.md": "Unsaved 😀 [[Roof#Limits]]\r\n",
        "index.md": "[[Shade]] [[Roof]] [[Heat]]\n",
        "city/Heat.md": WIKI["city/Heat.md"].replace("Tree%20Canopy", "Roof"),
        "from Tree Canopy.md": "Roof.md",
    }
    assert await moving(("Tree Canopy.md", "Roof.md")) is None
    assert (await renamed("[[He‸at]]", "Warmth"))["from city/Heat.md"] == "city/Warmth.md"
    assert (await renamed("# Sh‸ade", "city/"))["from Shade.md"] == "city/Shade.md"
    for text, name, page, cause in (
        ("[[Tree ‸Canopy]]", "shade", "Shade.md", "exists already"),
        ("[[Tree ‸Canopy]]", " ", "Shade.md", "is empty"),
        ("[[No‸where]]", "x", "Shade.md", "is no page"),
        ("## Pa‸rt", "x", "Shade.md", "not headings"),
        ("‸", "x", "new.md", "Save it first"),
    ):
        with pytest.raises(JsonRpcException, match=cause):
            await renamed(text, name, page)

    assert await moving(("city/map.png", "city/plan.png")) == {
        "city/Heat.md": WIKI["city/Heat.md"].replace("map.png", "plan.png")
    }
    assert await moving(("Shade.md", "a.md"), ("index.md", "b.md")) is None
    assert "one file or folder at a time" in client.messages[-1].message
    assert (editor.wiki / "Tree Canopy.md").exists()


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    with pytest.raises(WikigraphError, match=r'pip install ".\[lsp]"'):
        lsp.main([], standalone_mode=False)


def test_edits_turn_any_text_into_any_other():
    dice = random.Random(1)
    for _ in range(500):
        old, new = ("".join(dice.choices("aé😀\f\n\n", k=dice.randrange(12))) for _ in range(2))
        edits = Text(old, PositionCodec()).edits_to(new, "\r\n")
        assert with_edits(old.replace("\n", "\r\n"), edits) == new.replace("\n", "\r\n")
