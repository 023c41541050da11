"""Between a page's spans, which count UTF-8 bytes, and the lines and units that an editor counts."""

from bisect import bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec
from rapidfuzz.distance import Postfix, Prefix


class Text:
    def __init__(self, text: str, codec: PositionCodec) -> None:
        """`text` has `\\n` line ends. Unlike an editor, pygls would break its lines at a form feed too."""
        self.whole, self.lines, self._codec = text, text.split("\n"), codec
        self.starts = [0, *accumulate(len(line.encode()) + 1 for line in self.lines[:-1])]

    def row(self, line: int) -> int:
        """The index of a line that is counted from 1."""
        return max(0, min(line, len(self.lines)) - 1)

    def cursor(self, position: types.Position) -> tuple[int, int]:
        """Its row, and how many characters stand before it there."""
        row = self.row(position.line + 1)
        within = types.Position(0, position.character)
        return row, self._codec.position_from_client_units([self.lines[row] + "\n"], within).character

    def offset(self, row: int, column: int) -> int:
        return self.starts[row] + len(self.lines[row][:column].encode())

    def position(self, offset: int) -> types.Position:
        row = bisect_right(self.starts, offset) - 1
        before = self.lines[row].encode()[: offset - self.starts[row]].decode(errors="ignore")
        return types.Position(row, self._codec.client_num_units(before))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def line_range(self, line: int) -> types.Range:
        row = self.row(line)
        return self.range(self.starts[row], self.offset(row, len(self.lines[row])))

    def edits_to(self, text: str, line_end: str) -> list[types.TextEdit]:
        """As small as they can be, so that the cursor and the editor's marks stay where they are."""
        edits = []
        for start, old, new in self._differing(text):
            head = Prefix.similarity(old, new)
            tail = Postfix.similarity(old[head:], new[head:])
            span = (start + len(old[:each].encode()) for each in (head, len(old) - tail))
            put = new[head : len(new) - tail].replace("\n", line_end)
            edits.append(types.TextEdit(self.range(*span), put))
        return edits

    def _differing(self, text: str) -> Iterator[tuple[int, str, str]]:
        """Each run of lines that changes: where it starts, what it is, and what it becomes."""
        old, new = (
            [*(line + "\n" for line in lines[:-1]), lines[-1]] for lines in (self.lines, text.split("\n"))
        )
        starts = [*self.starts, len(self.whole.encode())]
        for tag, start, stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield starts[start], "".join(old[start:stop]), "".join(new[new_start:new_stop])
