"""The rows that the Python API hands out."""

import html
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, overload

from wikigraph.base.errors import WikigraphError
from wikigraph.base.rdf import XSD, Term, datatype_of, text_of
from wikigraph.query.answer import Table
from wikigraph.query.text_formats import Namer, as_table

if TYPE_CHECKING:
    import pandas

_SHOWN = 100
_CONVERTERS: dict[Term, Callable[[str], object]] = {
    XSD.integer: int,
    XSD.decimal: float,
    XSD.double: float,
    XSD.float: float,
    XSD.boolean: lambda text: text == "true",
    XSD.date: date.fromisoformat,
    XSD.dateTime: datetime.fromisoformat,
}


def python_value(term: Term | None, name: Namer = text_of) -> Any:
    if term and (convert := _CONVERTERS.get(datatype_of(term))):
        with suppress(ValueError):
            return convert(text_of(term))
    return name(term) if term else None


class Rows(Sequence[dict[str, Any]]):
    """The rows of a SELECT, each a dict by column. `Wiki.query` and `Wiki.list` make these.

    Numbers, booleans and dates are Python's own, a page is its link name, and an unbound value is None.
    """

    def __init__(self, table: Table, name: Namer, records: list[dict[str, Any]] | None = None) -> None:
        """`records` stand in for the values of a table that is only for show."""
        self.columns = list(table.columns)
        self._rows = records or [
            {column: python_value(row.get(column), name) for column in self.columns} for row in table.rows
        ]
        self._more = f"… and {len(self) - _SHOWN:,} more rows" if len(self) > _SHOWN else ""
        self._text = as_table(Table(self.columns, table.rows[:_SHOWN]), name) + self._more

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        return self._rows[index]

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        def line(tag: str, values: Sequence[object]) -> str:
            shown = (", ".join(map(str, each)) if isinstance(each, list) else each for each in values)
            texts = (html.escape("" if value is None else str(value)) for value in shown)
            cells = "".join(f'<{tag} style="text-align:left">{text}</{tag}>' for text in texts)
            return f"<tr>{cells}</tr>"

        body = "".join(line("td", list(row.values())) for row in self._rows[:_SHOWN])
        # The classes keep Jupyter from typesetting page text between two dollar signs.
        opening = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}<thead>{line('th', self.columns)}</thead><tbody>{body}</tbody></table>{self._more}"

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise WikigraphError("to_pandas needs pandas. Install it with `pip install pandas`.") from error
        return pandas.DataFrame(self._rows, columns=self.columns)
