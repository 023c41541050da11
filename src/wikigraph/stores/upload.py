"""A graph cut up for upload."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

import msgspec

from wikigraph.base.rdf import XSD, Term, Triple, datatype_of, text_of

CHUNK_BYTES = 2 * 2**20


class Upload(msgspec.Struct, frozen=True):
    # A blank node means something within one request only, so all triples that have one go together.
    with_blank_nodes: bytes
    chunks: list[bytes]
    triples: int
    # A store may keep `1.10` and `1.1` as one value. This many triples are left if it merges all it can.
    fewest: int


def cut_up(triples: Iterable[Triple], chunk_bytes: int = CHUNK_BYTES) -> Upload:
    blank, chunks = bytearray(), [bytearray()]
    count, typed, values = 0, 0, set()
    for subject, predicate, value in triples:
        line = f"{subject} {predicate} {value} .\n".encode()
        count += 1
        if datatype_of(value):
            typed += 1
            values.add((subject, predicate, _value_of(value)))
        if subject[0] == "_" or value[0] == "_":
            blank += line
        elif chunks[-1] and len(chunks[-1]) + len(line) > chunk_bytes:
            chunks.append(bytearray(line))
        else:
            chunks[-1] += line
    return Upload(bytes(blank), [bytes(each) for each in chunks if each], count, count - typed + len(values))


def _value_of(term: Term) -> object:
    text = text_of(term)
    if datatype_of(term) == XSD.boolean:
        return float(text in ("true", "1"))
    with suppress(ValueError):
        return datetime.fromisoformat(text) if datatype_of(term) == XSD.dateTime else float(text)
    return term
