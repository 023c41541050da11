"""What was done to the wiki, as PROV-O activities, from its logs and from git."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from datetime import date

import msgspec

from wikigraph.base.cache import digest
from wikigraph.base.rdf import DCTERMS, PROV, RDF, RDFS, WG, literal
from wikigraph.base.text import shorten
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.facts import Facts
from wikigraph.graph.git_evidence import GitEvidence
from wikigraph.graph.literals import date_literal
from wikigraph.graph.names import folder_of
from wikigraph.graph.reason import apply_rules
from wikigraph.graph.resolve import Resolution

# A query that names none of these cannot be about history, and is spared the cost of reading git.
HISTORY_TERMS = {
    *(WG[name] for name in ("Activity", "Ingest", "operation", "date", "touched", "evidence", "recordedIn")),
    PROV.Activity,
    PROV.influenced,
    DCTERMS.references,
}
INGEST = "ingest"


class _Activity(msgspec.Struct):
    day: date
    operation: str
    subject: str
    text: str  # What identifies it: the entry's first line, or the commit's hash.
    log: str | None = None
    pages: set[str] = set()
    evidence: str | None = None


def history_of(compilation: Compilation) -> Facts:
    project = compilation.project
    ingests = {INGEST, *(name.lower() for name in project.config.ingest_operations)}
    git = GitEvidence(compilation)
    activities = [each for log in compilation.logs for each in _logged(compilation, log)]
    if not any(each.operation in ingests for each in activities):
        activities += _committed(git, ingests)
    elif any(each.operation in ingests and not each.evidence for each in activities):
        _add_git_evidence(git, activities, ingests)
    facts, iris, seen = Facts(), compilation.site.iris, Counter[str]()
    for each in activities:
        seen[each.text] += 1
        node = f"<{project.base}.activity/{each.day}-{digest(each.text, seen[each.text])[:12]}>"
        is_ingest = each.operation in ingests
        facts.state(node, RDF.type, WG.Ingest if is_ingest else WG.Activity)
        facts.state(node, RDFS.label, literal(shorten(each.subject or each.operation or str(each.day), 300)))
        facts.state(node, WG.date, date_literal(each.day))
        if each.operation:
            facts.state(node, WG.operation, literal(each.operation))
        if each.log:
            facts.state(node, WG.recordedIn, iris[each.log])
        if each.evidence and is_ingest:
            facts.state(node, WG.evidence, literal(each.evidence))
        for path in each.pages:
            facts.state(node, WG.touched if is_ingest else DCTERMS.references, iris[path])
    apply_rules(facts, project.rules, [])
    return facts


def _logged(compilation: Compilation, log: str) -> list[_Activity]:
    from wikigraph.read.logs import log_entries, oldest_first, unlinked_names

    site, identities = compilation.site, compilation.statements.identities
    text, folder = site.text(log), folder_of(log)
    lines = text.split("\n")
    linked: dict[int, list[Resolution]] = defaultdict(list)
    for link in compilation.pages[log].links:
        if link.form != "url":
            linked[link.line].append(site.resolver.link(link.target, folder))
    activities = []
    for entry in oldest_first(log_entries(text)):
        named: list[Resolution] = []
        for number in range(entry.line, entry.last_line + 1):
            named += linked.get(number, ())
            for readings in unlinked_names(lines[number - 1]):
                found = (site.resolver.link(name, folder) for name in readings)
                named += [each for each in [next((r for r in found if r.kind != "missing"), None)] if each]
        pages = {
            each.path
            for each in named
            if each.kind == "page" and identities[each.path].role == WG.ContentPage
        }
        # A link to a page that has since been deleted is evidence too. One to a lost raw file is not.
        is_evidence = pages or any(
            each.kind == "missing" and not re.search(r"\.\w{2,4}\Z|raw/|^#", each.path) for each in named
        )
        activities.append(
            _Activity(
                entry.day,
                entry.operation,
                entry.subject,
                entry.first_text,
                log,
                pages,
                "log" if is_evidence else None,
            )
        )
    return activities


def _committed(git: GitEvidence, ingests: set[str]) -> list[_Activity]:
    says_ingest = re.compile(
        rf"\b(?:{'|'.join(map(re.escape, sorted(ingests)))})(?:s|ed|ing)?\b", re.IGNORECASE
    )
    commits = [commit for commit in git.commits if commit.changes and says_ingest.search(commit.subject)]
    changed = git.pages_changed([[commit] for commit in commits])
    return [
        _Activity(commit.day, INGEST, commit.subject, commit.hash, None, pages, "git" if pages else None)
        for commit, pages in zip(commits, changed, strict=True)
    ]


def _add_git_evidence(git: GitEvidence, activities: list[_Activity], ingests: set[str]) -> None:
    """An entry's commits are those after the previous entry's, up to the one that added it."""
    additions = {log: git.additions(log) for log in {each.log for each in activities if each.log}}
    placed: list[tuple[_Activity, int]] = []
    for each in reversed(activities):  # Of lines that repeat, the last entry has the last addition.
        if positions := additions[each.log or ""].get(each.text[:200]):
            placed.append((each, positions.pop()))
    boundaries = sorted({position for _, position in placed})
    sharing = Counter(position for each, position in placed if each.operation in ingests)
    # One commit that brings several ingests, as a first import does, says nothing about any one of them.
    wanted = [
        (each, at)
        for each, at in placed
        if each.operation in ingests and not each.evidence and sharing[at] == 1
    ]
    starts = [boundaries[index - 1] + 1 if (index := bisect_left(boundaries, at)) else 0 for _, at in wanted]
    spans = [git.commits[start : at + 1] for start, (_, at) in zip(starts, wanted, strict=True)]
    for (each, _), pages in zip(wanted, git.pages_changed(spans), strict=True):
        each.pages, each.evidence = pages, "git" if pages else None
