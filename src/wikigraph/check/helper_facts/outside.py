"""Helper facts from outside the pages: the files that they cite, and git."""

from pathlib import Path

from wikigraph.base.git import blob_hash
from wikigraph.base.rdf import WG, literal, text_of
from wikigraph.check.helper_facts.source import Source, Triples, X, integer
from wikigraph.graph.ages import file_days, page_days
from wikigraph.graph.literals import date_literal


def checksums(source: Source) -> Triples:
    """A file that is gone has no hash. One that cannot be hashed, such as a folder, is left out."""
    known: dict[str | None, list[str] | None] = {None: []}
    for each in source.compilation.statements.checksums:
        if each.file is not None and each.file not in known:
            known[each.file] = _hashes(source.site.files.on_disk(each.file))
        if (hashes := known[each.file]) is not None:
            terms = [(X.hash, literal(name)) for name in hashes] + [
                (X.current, literal(name)) for name in hashes[:1]
            ]
            yield from source.place(
                X.Checksum, each.page, each.line, *terms, written=each.written, recorded=each.sha
            )


def _hashes(file: Path | None) -> list[str] | None:
    """Each hash that git might give the file, since it may convert line ends and has two algorithms."""
    if file is None or not file.is_file():
        return None
    try:
        data = file.read_bytes()
    except OSError:
        return None
    return [
        blob_hash(each, name) for name in ("sha1", "sha256") for each in (data, data.replace(b"\r\n", b"\n"))
    ]


def page_dates(source: Source) -> Triples:
    for page, day in page_days(source.compilation, source.today).items():
        yield page, X.lastChanged, date_literal(day)
        yield page, X.ageInDays, integer((source.today - day).days)


def file_dates(source: Source) -> Triples:
    tracked = {target for _, target in source.facts.pairs(WG.readme)}
    files = [(file, text_of(path)) for file, path in source.facts.pairs(WG.filePath) if file in tracked]
    for file, day in file_days(source.compilation, files, source.today).items():
        yield file, X.fileChanged, date_literal(day)
