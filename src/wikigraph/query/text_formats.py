"""A query's rows as text, in each format."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import XSD, Term, datatype_of, is_iri, is_literal, text_of
from wikigraph.base.text import markdown_text, printable, shorten
from wikigraph.query.answer import Table

Namer = Callable[[Term], str]
_FORMULA = lazy_pattern(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_PLAIN_NUMBER = lazy_pattern(r"-[0-9]+(?:\.[0-9]+)?")
_WIDEST_CELL = 100


def cells(table: Table, name: Namer) -> list[list[str]]:
    return [[name(row[column]) if column in row else "" for column in table.columns] for row in table.rows]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Rows as lines whose columns line up on a terminal."""
    shown = [list(map(printable, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*shown, strict=True)]
    padded = (
        [cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in shown
    )
    return [(indent + "  ".join(row)).rstrip() for row in padded]


def as_table(table: Table, name: Namer) -> str:
    rows = [
        [shorten(cell, _WIDEST_CELL) if " " in cell else cell for cell in row] for row in cells(table, name)
    ]
    lines = aligned([table.columns, ["-" * len(column) for column in table.columns], *rows])
    return "".join(line + "\n" for line in lines)


def as_markdown(table: Table, name: Namer) -> str:
    rows = [list(map(markdown_text, row)) for row in (table.columns, *cells(table, name))]
    rows.insert(1, ["---"] * len(table.columns))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _inert(cell: str) -> str:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    return "'" + cell if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def _csv_cell(cell: str) -> str:
    return "\n".join(printable(line) for line in _inert(cell).split("\n"))


def as_csv(table: Table, name: Namer) -> str:
    output = io.StringIO()
    rows = [list(map(_csv_cell, row)) for row in cells(table, name)]
    plain = csv.writer(output, lineterminator="\n")
    quoting = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_ALL)
    plain.writerow(map(_csv_cell, table.columns))
    for row in rows:
        # A spreadsheet that splits at `;` would start a new cell inside a bare one.
        (quoting if any(";" in cell for cell in row) else plain).writerow(row)
    return output.getvalue()


def as_tsv(table: Table, name: Namer) -> str:
    output = io.StringIO()
    rows = ([_inert(printable(cell)) for cell in row] for row in (table.columns, *cells(table, name)))
    csv.writer(output, delimiter="\t", lineterminator="\n").writerows(rows)
    return output.getvalue()


TEXT_FORMATS = {"table": as_table, "csv": as_csv, "tsv": as_tsv, "markdown": as_markdown}


def as_w3c_json(answer: Table | bool) -> dict[str, Any]:
    if isinstance(answer, bool):
        return {"head": {}, "boolean": answer}
    bindings = [{column: _json_term(term) for column, term in row.items()} for row in answer.rows]
    return {"head": {"vars": answer.columns}, "results": {"bindings": bindings}}


def _json_term(term: Term) -> dict[str, str]:
    if is_iri(term):
        return {"type": "uri", "value": text_of(term)}
    if not is_literal(term):
        return {"type": "bnode", "value": term.removeprefix("_:")}
    described = {"type": "literal", "value": text_of(term)}
    if (datatype := datatype_of(term)) and datatype != XSD.string:
        described["datatype"] = text_of(datatype)
    elif not term.endswith('"'):
        described["xml:lang"] = term.rpartition("@")[2]
    return described
