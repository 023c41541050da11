"""The MCP server, driven by the official client over stdio."""

import asyncio
import json
import os
import sys

import pytest
from conftest import Folder

from wikigraph import WikigraphError
from wikigraph.agent.mcp_tools import MOST_BYTES, Tools

pytestmark = pytest.mark.slow

mcp = pytest.importorskip("mcp")
PAGES = {
    "Trees.md": "---\ntype: concept\nextends: '[[Shade]]'\n---\nTrees cool the street.\n",
    "Shade.md": "---\ntype: concept\n---\nSee [[Gone]].\n",
    "log.md": "## [2026-01-05] ingest | Study\n\n[[Trees]]\n",
}
EVERYTHING = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l"


def converse(folder, conversation, **options):
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "wikigraph", "mcp"], cwd=folder.root, env=dict(os.environ)
    )

    async def run():
        async with mcp.Client(server, **options) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                [content] = result.content
                assert result.is_error == fails, content.text
                return content.text

            await conversation(client, call)

    asyncio.run(run())


def test_every_tool_answers_and_changes_nothing(folder):
    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {
            "context",
            "search",
            "show",
            "list",
            "list_queries",
            "query",
            "check",
            "diff",
            "mentions",
            "metrics",
            "mv",
            "merge",
            "rm",
        }
        assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
        assert "Trees cool the street." in await call("context", question="What cools?", depth="deep")
        assert (await call("search", words="cool", limit=1)).startswith("wiki/Trees.md:")
        assert "no page passes the filters" in await call("search", words="cool", since="2999-01-01")
        assert "inverse of `extends`" in await call("show", page="shade")
        assert await call("list", where=["extends"]) == "1 row:\npage\textends\nTrees\tShade"
        assert "Did you mean 'extends'?" in await call("list", fails=True, columns="extnds")
        assert "[[Shadow]]" in await call("mv", old="Shade", new="Shadow")
        assert "would merge wiki/Shade.md into" in await call("merge", page="Shade", into="Trees")
        assert "Trees.md:" in await call("rm", fails=True, page="Shade")
        assert "would delete wiki/Shade.md" in await call("rm", page="Shade", unlink=True)
        assert "- backlinks(page)" in await call("list_queries")
        assert "Trees" in await call("query", query="backlinks", params={"page": "Shade"})
        assert await call("query", query="SELECT ?p { ?p wg:extendedBy [] }") == "1 row:\np\nShade"
        assert await call("query", query="SELECT ?p { [] wg:touched ?p }") == "1 row:\np\nTrees"
        assert await call("query", query="ASK { ?p a wg:Decision }") == "false"
        assert "Shade" in await call("query", query="CONSTRUCT WHERE { ?s wg:extends ?o }")
        assert "wiki/Shade.md:4: warning[dead-link]" in await call("check")
        assert "dead-link" not in await call("check", pages=["Trees"])
        assert "No page changed." in await call("diff")
        assert "no revision 'nowhere'" in await call("diff", old="nowhere", fails=True)
        assert "No name that 3 pages use" in await call("mentions", missing=True)
        assert json.loads(await call("metrics"))["pages"]["total"] == 3

    converse(folder.commit(PAGES), conversation)
    assert folder.git("status", "--porcelain", "--ignored") == ""


def test_it_sees_edits_and_outlives_a_broken_wiki(folder):
    async def conversation(client, call):
        assert "no markdown pages" in await call("metrics", fails=True)
        folder.write(PAGES)
        assert await call("query", query="ASK { ?p a wg:MissingPage }") == "true"
        folder.write({"Gone.md": "Back."})
        assert await call("query", query="ASK { ?p a wg:MissingPage }") == "false"
        folder.configure("nme = 1")
        assert "Did you mean 'name'?" in await call("check", fails=True)

    converse(folder, conversation)


def test_errors_say_what_to_do_and_output_is_bounded(folder):
    async def conversation(client, call):
        assert "Did you mean 'Trees'?" in await call("show", fails=True, page="Tres")
        assert "Did you mean 'backlinks'?" in await call("query", fails=True, query="backlink")
        assert "'page' in `params`" in await call("query", fails=True, query="backlinks")
        assert "Did you mean 'orphan'?" in await call("check", fails=True, rules=["orfan"])
        assert "query:1" in await call("query", fails=True, query="SELECT ?x WHERE {")
        assert "no query named" in await call("query", fails=True, query="own.rq")
        await call("query", fails=True, query="DELETE WHERE { ?s ?p ?o }")
        assert "Add a LIMIT" in await call("query", fails=True, query=f"SELECT * {{ {EVERYTHING} }}")
        long = await call("query", query=f"SELECT * {{ {EVERYTHING} }} LIMIT 2000")
        assert long.startswith("2,000 rows") and "[Cut here:" in long and len(long.encode()) <= MOST_BYTES

    converse(folder.write(PAGES | {"../own.rq": "ASK {}"}), conversation)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_follows_the_client_into_a_worktree_and_nowhere_else(folder, tmp_path, mode):
    copy, stranger = tmp_path / "my copy é", Folder(tmp_path / "other").commit({"Strange.md": "[[Nothing]]"})
    folder.commit(PAGES).git("worktree", "add", "-b", "trial", copy)
    (copy / "wiki/New.md").write_text("[[Nothing]]")
    roots = [folder.root]

    async def list_roots(_context):
        return mcp.types.ListRootsResult(roots=[mcp.types.Root(uri=roots[-1].as_uri())])

    async def conversation(client, call):
        assert "client_roots" not in str((await client.list_tools()).tools)
        first = await call("check")
        assert "Nothing" not in first and f"This is the wiki in {folder.wiki}," in first
        roots.append(copy)
        assert "wiki/New.md:1: warning[dead-link]" in await call("check")
        roots.append(stranger.root)
        assert await call("check") == first

    converse(folder, conversation, list_roots_callback=list_roots, mode=mode)


def test_an_endless_query_is_stopped(folder):
    with pytest.raises(WikigraphError, match="stopped after 1 second"):
        Tools(folder.write(PAGES).wiki, seconds=1).query(f"SELECT (COUNT(*) AS ?n) {{ {EVERYTHING} }}")
