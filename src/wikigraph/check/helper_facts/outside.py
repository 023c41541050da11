"""Helper facts from outside the pages: the files that they cite, and git."""

import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from wikigraph.base.git import blob_hash, blobs_in_commits
from wikigraph.base.rdf import WG, literal, text_of
from wikigraph.check.helper_facts.source import Changed, Source, Triples, X, integer
from wikigraph.graph.literals import date_literal
from wikigraph.history.ages import file_days, page_days
from wikigraph.read.page import Unreadable
from wikigraph.read.tree import Stamp, Tree, trusted


def checksums(source: Source) -> Triples:
    """A file that is gone has no hash. One that cannot be hashed, such as a folder, is left out."""
    by_page, tree, files = source.compilation.statements.checksums, source.site.view.tree, source.site.files
    cited = [each for path in source.pages for each in by_page.get(path, ())]
    on_disk = {path: files.on_disk(path) for path in {each.file for each in cited} if path is not None}
    known = {path: _hashes(tree, file) for path, file in on_disk.items()}
    unlike = {  # Only these may name a commit, so mostly git need not be asked.
        each: (each.sha, file)
        for each in cited
        if each.file and (file := on_disk[each.file])
        if not any(name.startswith(each.sha.lower()) for name in known[each.file] or ())
    }
    in_commits = blobs_in_commits(unlike.values())
    for each in cited:
        if (hashes := [] if each.file is None else known[each.file]) is not None:
            terms = [(X.hash, literal(name)) for name in hashes]
            terms += [(X.current, literal(name)) for name in hashes[:1]]
            if each in unlike and unlike[each] in in_commits:
                terms.append((X.inCommit, literal(in_commits[unlike[each]])))
            yield from source.place(
                X.Checksum, each.page, each.line, *terms, written=each.written, recorded=each.sha
            )


def with_checksums(source: Source, _: Changed) -> Iterable[str]:
    return source.compilation.statements.checksums


def _hashes(tree: Tree, file: Path | None) -> list[str] | None:
    """Each hash that git might give the file, since it may convert line ends and has two algorithms."""
    if file is None:
        return None
    if not tree.is_on_disk(str(file)):
        try:
            return _hashes_of(tree.read(str(file), sys.maxsize)[1])
        except Unreadable:
            return None
    if not file.is_file():
        return None
    stamp = trusted(Tree().stamp(str(file)))
    return (_hashes_by_stamp if stamp else _hashes_by_stamp.__wrapped__)(file, stamp)


@lru_cache(maxsize=2**14)
def _hashes_by_stamp(file: Path, _: Stamp) -> list[str] | None:
    try:
        return _hashes_of(file.read_bytes())
    except OSError:
        return None


def _hashes_of(data: bytes) -> list[str]:
    return [
        blob_hash(each, name) for name in ("sha1", "sha256") for each in (data, data.replace(b"\r\n", b"\n"))
    ]


def page_dates(source: Source) -> Triples:
    days, iris = source.now["days"], source.site.iris
    for page in (iris[path] for path in source.pages):
        if day := days.get(page):
            yield page, X.lastChanged, date_literal(day)
            yield page, X.ageInDays, integer((source.today - day).days)


def dated_otherwise(source: Source, _: Changed) -> Iterable[str]:
    """A commit changes dates, and no file."""
    differing = source.differing("days", page_days(source.compilation, source.today))
    return [source.site.paths[page] for page in differing & source.site.paths.keys()]


def file_dates(source: Source) -> Triples:
    tracked = {target for _, target in source.facts.pairs(WG.readme)}
    files = [(file, text_of(path)) for file, path in source.facts.pairs(WG.filePath) if file in tracked]
    for file, day in file_days(source.compilation, files, source.today).items():
        yield file, X.fileChanged, date_literal(day)
