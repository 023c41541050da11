"""What the MCP tools do. Each docstring is what the model reads about its tool."""

import threading
from copy import copy
from datetime import date
from functools import partial
from pathlib import Path

import msgspec

from wikigraph.agent.protocol import paragraphs
from wikigraph.agent.whereabouts import has_other_worktrees, in_worktree_of
from wikigraph.agent.wording import from_root
from wikigraph.base.errors import WikigraphError
from wikigraph.base.feedback import Collected
from wikigraph.base.text import counted, printable
from wikigraph.check.finding import SEVERITIES
from wikigraph.check.reports import Report
from wikigraph.check.run import Check
from wikigraph.export.turtle import turtle_text
from wikigraph.gaps import report
from wikigraph.gaps.mentions import find_mentions
from wikigraph.gaps.missing import missing_names
from wikigraph.garden.merge import plan_merge
from wikigraph.garden.move import one_page, paths_meant, plan_move
from wikigraph.garden.plan import Plan, plan_lines
from wikigraph.garden.remove import plan_removal
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.graph.workspace import Workspace
from wikigraph.insight.metrics import metrics
from wikigraph.insight.show import describe_page, page_text
from wikigraph.insight.usage import schema_in_use
from wikigraph.policy import layers
from wikigraph.policy.locate import existing_wiki
from wikigraph.policy.project import Project
from wikigraph.query.answer import Table
from wikigraph.query.listing import Listing, list_pages
from wikigraph.query.prepare import bind_query, find_query, vet_query
from wikigraph.query.run import run_limited
from wikigraph.query.text_formats import cells
from wikigraph.query.typos import notice_typos
from wikigraph.retrieval.context import Depth, context_for
from wikigraph.retrieval.page_facts import Filter
from wikigraph.retrieval.search import USUAL_LIMIT, match_text, search
from wikigraph.retrieval.search_index import SearchIndex
from wikigraph.review.changes import changes_in
from wikigraph.review.naming import span_of
from wikigraph.review.reports import as_text, headline, summary_of

# Room for the deepest context. Clients warn at 10,000 tokens.
MOST_BYTES = 34_000
_QUERY_SECONDS = 10.0
_MOST_RESULT_BYTES = 16 * 2**20


def bounded(text: str) -> str:
    data = text.encode(errors="replace")
    if len(data) <= MOST_BYTES:
        return data.decode()
    kept = data[: MOST_BYTES - 200].decode(errors="ignore")
    kept = kept.rpartition("\n")[0] or kept
    left_out = counted(max(1, text.count("\n") - kept.count("\n")), "more line")
    return f"{kept}\n[Cut here: {left_out}. Ask for less: one page, one rule, or LIMIT and OFFSET.]"


class Tools:
    """Each call sees every edit, to policy too. The caller holds `lock`."""

    def __init__(self, wiki: Path | None, *, cache: bool = True, seconds: float = _QUERY_SECONDS) -> None:
        self._wiki, self._cache, self._seconds = wiki, cache, seconds
        self._workspaces: dict[Path, Workspace] = {}  # One for each worktree that the client has been in.
        self.lock = threading.Lock()

    def working_in(self, folder: Path) -> "Tools":
        """The tools for a client that is now in this folder, which may be another worktree than at first."""
        if self._wiki and self._wiki.is_absolute():
            return self
        moved = copy(self)
        moved._wiki = in_worktree_of(folder, existing_wiki(self._wiki))
        return moved

    def _workspace(self) -> tuple[Workspace, Collected]:
        wiki, feedback = existing_wiki(self._wiki), Collected()
        if has_other_worktrees(wiki):  # No client tells of a `cd` into one.
            feedback.notice(f"This is the wiki in {wiki}, not its copy in another worktree.")
        if wiki not in self._workspaces:
            self._workspaces[wiki] = Workspace(wiki, cache=self._cache)
        return self._workspaces[wiki], feedback

    def _open(self) -> Project:
        workspace, feedback = self._workspace()
        return workspace.project(feedback)

    def _compile(self) -> Compilation:
        workspace, feedback = self._workspace()
        return workspace.compile(feedback)

    def context(
        self,
        question: str,
        depth: Depth = "standard",
        type: str | None = None,
        tag: str | None = None,
        since: str | None = None,
    ) -> str:
        """The wiki's passages that bear on a question, dated, with superseded and disputed pages marked.

        `depth` is quick (1,500 tokens), standard (3,000) or deep (8,000). `type`, `tag` and `since`
        (YYYY-MM-DD, or a time ago such as 7d) narrow the pages.
        """
        compilation, only = self._compile(), Filter.of(type, tag, since)
        found = context_for(SearchIndex.of(compilation), question, depth, None, only)
        return _with_notices(compilation.project, found.text)

    def search(
        self,
        words: str,
        limit: int = USUAL_LIMIT,
        type: str | None = None,
        tag: str | None = None,
        since: str | None = None,
    ) -> str:
        """The pages that fit some words, the best first, each with its best passage and line.

        `type`, `tag` and `since` (YYYY-MM-DD, or a time ago such as 7d) narrow the pages.
        """
        index = SearchIndex.of(self._compile())
        project = index.compilation.project
        found = search(index, words, limit, Filter.of(type, tag, since))
        lines = (match_text(each, from_root(index.compilation.site, each.path)) for each in found.matches)
        return _with_notices(project, paragraphs(printable(found.remark), "\n".join(lines)))

    def show(self, page: str) -> str:
        """A page's edges both ways, each with the line that states it or the reason it was inferred.

        `page` is a name as in a link, or a path from the wiki's folder.
        """
        compilation = self._compile()
        return _with_notices(compilation.project, page_text(describe_page(compilation, page)))

    def list_queries(self) -> str:
        """The named queries with their parameters, and the page types, keys and edges that the wiki uses."""
        project = self._open()
        lines = [
            printable(f"- {each.name}({', '.join(each.parameters)}): {each.description}")
            for each in project.queries(layers.EXPLORE).values()
        ]
        return paragraphs("# Named queries", "\n".join(lines), schema_in_use(project))

    def query(self, query: str, params: dict[str, str | int | float | bool] | None = None) -> str:
        """Run a named query (see list_queries) or read-only SPARQL. Rows come tab-separated, with page names.

        `params` binds variables, as in {"page": "Tree Canopy"}. The prefixes wg, field, type, rdf, rdfs, xsd,
        skos, dcterms and prov are declared. A page is a wg:Page with wg:path and dcterms:title. Types and
        edges are in camel case, as in wg:Decision and wg:derivedFrom, and inverse edges are inferred.
        wg:linksTo is any link. Other frontmatter keys are field:<key>.
        """
        project = (compilation := self._compile()).project
        found = find_query(project, query, files=False)
        vet_query(project, found)
        for name, default in found.parameters.items():
            if default is None and name not in {each.lstrip("?$") for each in params or ()}:
                raise WikigraphError(f"This query needs a value for '{name}' in `params`.")
        text = bind_query(project, found, params or {}, lambda: compilation, date.today())
        ask = partial(run_limited, compilation, seconds=self._seconds, most_bytes=_MOST_RESULT_BYTES)
        answer = ask(text)
        notice_typos(project, text, ask)
        if isinstance(answer, list):
            return _with_notices(project, turtle_text(answer, project.prefixes) if answer else "No triples.")
        shown = str(answer).lower() if isinstance(answer, bool) else _rows(answer, Display(compilation))
        return _with_notices(project, shown)

    def check(self, pages: list[str] | None = None, rules: list[str] | None = None) -> str:
        """Shape violations and lint findings, the gravest first, each with its line and its remedy.

        `pages` (names or paths) and `rules` (such as dead-link) narrow it. Left out, they mean all.
        """
        compilation = self._compile()
        site = compilation.site
        paths = {site.find_page(name) for name in pages} if pages else None
        run = Check(compilation, today=date.today(), select=rules or (), pages=paths, is_hurried=bool(paths))
        lines = [
            f"{from_root(site, hit.path)}:{hit.line}: {hit.severity}[{hit.rule}] {hit.message} {hit.help}"
            for hit in sorted(run.hits, key=lambda each: SEVERITIES.index(each.severity))
        ]
        summary = Report(site, run.hits, run.rules, len(paths or site.listing.pages)).sentence()
        return _with_notices(site.project, "\n".join([summary, *map(printable, lines)]))

    def diff(self, old: str = "HEAD", new: str | None = None) -> str:
        """What a change did: new and cured findings, pages, edges, statuses, and what rests on changed pages.

        `old` and `new` are git revisions, and "main..." is where this branch left main. Left out, they mean
        what is not committed yet.
        """
        project = self._open()
        changes = changes_in(project, span_of(project.wiki, old, new), date.today())
        summary = printable(f"{headline(changes)}. {summary_of(changes)}")
        return _with_notices(project, paragraphs(summary, "\n".join(as_text(changes, is_brief=True))))

    def mentions(self, page: str | None = None, missing: bool = False) -> str:
        """Where a page is named in plain text and not linked. `wikigraph mentions --write` links them.

        `page` keeps the mentions of that page. `missing` instead ranks the names that have no page.
        """
        if missing and page:
            raise WikigraphError("`missing` lists names that have no page, so it takes no `page`.")
        site = (compilation := self._compile()).site
        if missing:
            names = missing_names(compilation)
            lines = [report.missing_summary(names), *report.missing_lines(names, partial(from_root, site))]
        else:
            found = find_mentions(compilation, site.find_page(page) if page else None)
            lines = [report.mention_summary(found, with_ordinary=bool(page))]
            lines += report.mention_lines(found, partial(from_root, site), with_ordinary=bool(page))
        return _with_notices(site.project, "\n".join(lines))

    def metrics(self) -> str:
        """Whether the wiki's knowledge is compounding, and its health, as JSON."""
        return msgspec.json.encode(metrics(self._compile(), date.today())).decode()

    def mv(self, old: str, new: str) -> str:
        """Preview moving or renaming a page, an attachment or a folder, with every link that would change.

        Paths are from the wiki's folder. To do it, run `wikigraph mv OLD NEW --write`.
        """
        wiki = self._compile()
        return _preview(wiki.project, plan_move(wiki, *paths_meant(wiki.site, old, new)))

    def merge(self, page: str, into: str) -> str:
        """Preview folding a page into another. To do it, run `wikigraph merge PAGE --into PAGE --write`."""
        wiki = self._compile()
        return _preview(wiki.project, plan_merge(wiki, one_page(wiki.site, page), one_page(wiki.site, into)))

    def rm(self, page: str, unlink: bool = False) -> str:
        """Preview deleting a page. It names what links to it, or with `unlink` makes those links text.

        To do it, run `wikigraph rm PAGE --write`, with `--unlink` if need be.
        """
        wiki = self._compile()
        return _preview(wiki.project, plan_removal(wiki, one_page(wiki.site, page), unlink=unlink))

    def list(
        self,
        type: str | tuple[str, ...] = (),
        tag: str | tuple[str, ...] = (),
        where: str | tuple[str, ...] = (),
        columns: str | tuple[str, ...] = (),
        sort: str | tuple[str, ...] = (),
        limit: int | None = None,
    ) -> str:
        """A tab-separated table of pages, by the wiki's own types and keys (see list_queries). No SPARQL.

        A page must have any `type`, every `tag` and every `where`: "rating>=7", "author=Ada Byron",
        "title~heat" (contains), "due" (has) or "!due" (lacks). `columns` and `sort` are keys, and "-rating"
        sorts downwards.
        """
        project = (compilation := self._compile()).project
        table = list_pages(compilation, Listing.of(type, tag, where, columns, sort, limit))
        display = Display(compilation)
        return _with_notices(project, _rows(table.joined(display.name), display))


def _preview(project: Project, plan: Plan) -> str:
    for note in plan.notes:
        project.feedback.notice(note)
    summary = printable(f"Nothing was written. This would {plan.summary}.")
    return _with_notices(project, paragraphs(summary, "".join(plan_lines(project, plan))))


def _with_notices(project: Project, text: str) -> str:
    """They come first, where no cut can reach them."""
    return paragraphs(*(f"Note: {printable(each)}" for each in project.feedback.notices), text)


def _rows(table: Table, display: Display) -> str:
    lines = ("\t".join(map(printable, row)) for row in (table.columns, *cells(table, display.name)))
    return "\n".join([counted(len(table.rows), "row") + ":", *lines])
