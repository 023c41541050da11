"""A wiki's log entries and ingests, each with its pages. docs/metrics.md gives the rules."""

from collections import defaultdict
from datetime import date
from functools import lru_cache, partial

import msgspec

from wikigraph.base.patterns import lazy_pattern
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.site import Site
from wikigraph.history.activity import INGEST, Activity
from wikigraph.history.git_evidence import GitEvidence
from wikigraph.history.git_pages import add_git_evidence, as_activities
from wikigraph.history.ingest_commits import ingest_commits
from wikigraph.history.logs import Entry, oldest_first, read_log, words_of
from wikigraph.history.named_pages import NamedPages
from wikigraph.history.settings import history_rules

_UNDATED = lazy_pattern(rf"(?im)^#{{2,6}} (?:\[\d\d:\d\d\] )?\[?{INGEST}(?:\]|:| \|)")
_ESCAPED_BREAK = lazy_pattern(r"\\n(?:#{1,6} |- )?\[?\d{4}-\d\d-\d\d")


class Activities(msgspec.Struct):
    all: list[Activity] = []
    damaged_lines: dict[str, list[int]] = {}  # By log.
    ingest_commits: int = 0  # Those whose subject speaks of one.


def activities_of(compilation: Compilation, *, only_ingest_pages: bool = False) -> Activities:
    """With `only_ingest_pages`, the pages that other entries name are not looked up."""
    own = frozenset(name.lower() for name in compilation.project.config.ingest_operations)
    mirrors, found = compilation.site.listing.mirrors(), Activities()
    logs = sorted(log for log in compilation.logs if mirrors.get(log) not in compilation.logs)
    git = GitEvidence(compilation, logs)
    for log in logs:
        _add_logged(found, compilation, log, own, git, only_ingest_pages)
    _name_log_beside(compilation)
    found.all = _without_copies(found.all) if logs[1:] else found.all
    committed = ingest_commits(git.commits, own)
    found.ingest_commits = len(committed)
    if any(each.is_ingest for each in found.all):
        add_git_evidence(git, found.all)
    else:
        found.all += as_activities(git, committed)
    return found


def _name_log_beside(compilation: Compilation) -> None:
    """With no config, a folder called `wiki` is only a guess."""
    project = compilation.project
    log = project.wiki.parent / "log.md"
    is_guessed = project.wiki.name == "wiki" and not project.view.kind(project.config_file)
    if is_guessed and project.tree.kind(str(log)) and str(log) not in compilation.site.listing.pages.values():
        project.feedback.notice(
            f"{log} lies beside the wiki, so it is left out. To count it, name {log.parent}."
        )


@lru_cache(maxsize=1024)
def _is_ingest(operation: str, own: frozenset[str]) -> bool:
    """`batch-ingest` and `ingest-pt2` are ingests, and `fix ingest` is not."""
    rules, words = history_rules(), words_of(operation)
    if operation in own:
        return True
    phrase = f" {' '.join(words)} "
    has_word = any(f" {' '.join(words_of(each))} " in phrase for each in own | rules.ingest_words)
    return has_word and (rules.other_work_words - own).isdisjoint(words)


def _add_logged(
    found: Activities,
    compilation: Compilation,
    log: str,
    own: frozenset[str],
    git: GitEvidence,
    only_ingest_pages: bool,
) -> None:
    notice = compilation.project.feedback.notice
    if compilation.pages[log].is_unreadable:
        notice(f"{log} cannot be read, so its entries are left out. `wikigraph lint` says why.")
    elif bad := next((each for each in compilation.pages[log].problems if each.rule == "bad-encoding"), None):
        notice(f"{log}:{bad.line}: this is not UTF-8, so the log's entries may be misread. Mend the line.")
    text = compilation.site.text(log)
    read = read_log(text, own)
    if read.mended:
        found.damaged_lines[log] = list(read.mended)
    if guessed := next((entry for entry in read.entries if entry.is_day_guessed), None):
        notice(f"{log}:{guessed.line}: the date could be two days, and was read day first. Write YYYY-MM-DD.")
    if escaped := _ESCAPED_BREAK.search(text):
        line = text.count("\n", 0, escaped.start()) + 1
        notice(f"{log}:{line}: `\\n` stands where a line should end, so the entries after it are missed.")
    if not read.entries and (undated := _UNDATED.search(text)):
        line = text.count("\n", 0, undated.start()) + 1
        notice(f"{log}:{line}: an entry needs a date, as in `## [2026-03-09] ingest | Title`.")
    names = NamedPages(compilation, log, text, read.mended, git.last_path)
    lines = text.split("\n")
    for entry in oldest_first(read.entries, text):
        is_ingest = _is_ingest(entry.operation, own)
        activity = Activity(
            entry.first_text, entry.day, entry.operation, entry.subject, is_ingest, log, entry.line
        )
        if is_ingest or not only_ingest_pages:
            _take_from_log(activity, entry, names, compilation.site, git)
        else:
            activity.look_up = partial(names.between, entry.line, entry.last_line)
        if is_ingest and not activity.pages:
            activity.body = "\n".join(lines[entry.line : entry.last_line])
        found.all.append(activity)


def _take_from_log(activity: Activity, entry: Entry, names: NamedPages, site: Site, git: GitEvidence) -> None:
    pages, in_passing, gone = names.between(entry.line, entry.last_line)
    hidden = {name for name in gone if _is_out_of_sight(site, git.last_path(name) or f"{name}.md")}
    if activity.is_ingest and len(hidden) > max(1, len(pages)):  # One may be only the source.
        return
    gone -= hidden
    activity.pages = pages | in_passing if pages or len(in_passing) > 1 else set()
    if activity.pages or (gone and (not git.commits or any(map(git.last_path, gone)))):
        activity.evidence = "log"
    # A title names the source, and so at most that one's page.
    may_be_title = entry.layout == "heading" and len(pages) == 1
    activity.wants_git = not (names.between(entry.line + 1, entry.last_line).pages if may_be_title else pages)


def _is_out_of_sight(site: Site, path: str) -> bool:
    """Whether it may be a page on the owner's disk, in a folder of the wiki that git ignores."""
    ignores, wiki = site.git_ignores.ignores, site.project.wiki
    path = path.removeprefix(site.files.wiki_prefix)
    is_inside = "/" in path and not path.startswith("../")
    return is_inside and ignores(wiki / path) and not ignores(wiki / "log.md")


def _without_copies(activities: list[Activity]) -> list[Activity]:
    """Of an ingest that two logs have, the entry that names more."""
    kept: dict[tuple[date, str], list[Activity]] = defaultdict(list)
    copies = set()
    ingests = (each for each in activities if each.is_ingest and each.subject)
    for each in sorted(ingests, key=lambda each: -len(each.pages)):
        alike = kept[each.day, each.key]
        others = (other for other in alike if other.log != each.log)
        if any(each.pages <= other.pages if other.pages else each.body == other.body for other in others):
            copies.add((each.log, each.line))
        else:
            alike.append(each)
    return [each for each in activities if (each.log, each.line) not in copies]
