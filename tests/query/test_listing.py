import csv
import io
from datetime import date

import pytest

from wikigraph import Wiki, WikigraphError
from wikigraph.query.listing import Listing, list_pages


def page(keys, body=""):
    return f"---\n{keys}\n---\n{body}"


PAGES = {
    "Tides.md": page(
        'type: book\nrating: 10\nauthor: ["[[Zed]]", "[[Ada]]"]\nread: 2026-02-01\ntags: [Sea/Moon]\n'
        'status: "[[Done]]"\nprice: {eur: 7.5}\nsources: A talk on the quay that nobody wrote down.'
    ),
    "shelf/knots.md": page(
        'type: book\nrating: "9"\nauthor: "[[Ada]]"\nread: 2025-12-31T23:00\ntags: seaside'
    ),
    "Sails.md": page("type: Book\nrating: unread\nauthor: The Harbour Office\nlent:\nimdbId: x", "#sea"),
    "Gulls.md": page('type: film\nrating: 2.5\nread: "[[2026-02-03]]"\nextends: "[[Tides]]"\npage: 4'),
    "Ada.md": page("title: Zenobia Byron\naliases: [Countess]"),
}


@pytest.fixture
def wiki(folder):
    return Wiki(folder.write(PAGES).wiki)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Ada Gulls knots Sails Tides"),
        ({"type": "BOOK"}, "knots Sails Tides"),
        ({"type": "film, book", "limit": 2}, "Gulls knots"),
        ({"type": "decision"}, ""),
        ({"type": "type:film"}, "Gulls"),
        ({"tag": "#sea"}, "Sails Tides"),
        ({"tag": ["sea", "sea/moon"]}, "Tides"),
        ({"where": "rating>=9"}, "knots Tides"),
        ({"where": ["rating > 2", "rating<9.5"]}, "Gulls knots"),
        ({"where": "rating=10.0"}, "Tides"),
        ({"where": "rating=Unread"}, "Sails"),
        ({"where": "rating!=9"}, "Ada Gulls Sails Tides"),
        ({"where": "read>2025-12-31"}, "Gulls Tides"),
        ({"where": "read<=1 Feb 2026"}, "knots Tides"),
        ({"where": "read>2025-12-31 22:00"}, "Gulls knots Tides"),
        ({"where": "read=2026-02"}, "Gulls Tides"),
        ({"where": "read<2026"}, "knots"),
        ({"where": "author=ada"}, "knots Tides"),
        ({"where": "author=[[Countess]]"}, "knots Tides"),
        ({"where": "author=Zed"}, "Tides"),
        ({"where": "author~harbour"}, "Sails"),
        ({"where": ["author", "author!~ad"]}, "Sails"),
        ({"where": "!author"}, "Ada Gulls"),
        ({"where": "lent"}, ""),
        ({"where": "imdb_id=x"}, "Sails"),
        ({"where": "price.eur<8"}, "Tides"),
        ({"where": "path~shelf/"}, "knots"),
        ({"where": "type!=book"}, "Ada Gulls"),
        ({"where": "extended_by=Gulls"}, "Tides"),
        ({"where": 'author=" } # \\'}, ""),
        ({"sort": "rating"}, "Gulls knots Tides Sails Ada"),
        ({"sort": "-rating"}, "Tides knots Gulls Sails Ada"),
        ({"sort": "-read"}, "Gulls Tides knots Ada Sails"),
        ({"sort": "author,-rating"}, "Tides knots Sails Gulls Ada"),
        ({"sort": "-name"}, "Tides Sails knots Gulls Ada"),
        ({"sort": "-type"}, "Gulls knots Sails Tides Ada"),
        ({"sort": "-rating", "limit": 2, "columns": "author"}, "Tides knots"),
    ],
)
def test_pages_are_chosen_and_sorted(wiki, options, expected):
    assert [row["page"] for row in wiki.list(**options)] == expected.split()


def test_cells_hold_what_the_author_wrote(wiki):
    rows = wiki.list(where="rating=10", columns="author,rating,read,status,type,source,lent,page")
    assert list(rows) == [
        {
            "page": "Tides",
            "author": ["Zed", "Ada"],
            "rating": 10,
            "read": date(2026, 2, 1),
            "status": "Done",
            "type": "book",
            "source": "A talk on the quay that nobody wrote down.",
            "lent": None,
            "field:page": None,
        }
    ]
    assert "Zed, Ada" in repr(rows) and "Zed, Ada" in rows._repr_html_()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"columns": "autor"}, "Did you mean 'author'?"),
        ({"sort": "-ratng"}, "Did you mean 'rating'?"),
        ({"type": "boook"}, "Did you mean 'book'?"),
        ({"type": "zed"}, "--where 'author=Zed'"),
        ({"where": "rating>high"}, "Write a number"),
        ({"where": "read>03/04/2026"}, "YYYY-MM-DD"),
        ({"where": "rating>"}, "is no condition"),
        ({"limit": 0}, "limit"),
        ({"where": ["rating"] * 61}, "at most 60"),
    ],
)
def test_a_mistake_is_named(wiki, options, words):
    with pytest.raises(WikigraphError) as error:
        wiki.list(**options)
    assert words in str(error.value)


def test_values_that_cannot_be_compared_are_counted(wiki, caplog):
    wiki.list(where="rating>1")
    assert "1 value of `rating` cannot be compared" in caplog.text


def test_the_printed_query_runs_by_itself(folder, wiki):
    arguments = ["list", "--type", "book", "--where", "rating>1", "--sort=-read"]
    rows = wiki.query(folder.run(*arguments, "--sparql").stdout)
    assert [(row["page"], row["rating"]) for row in rows] == [("Tides", 10), ("knots", "9")]
    assert folder.json(*arguments)["rows"][0] == {"page": "Tides", "rating": 10, "read": "2026-02-01"}


def test_a_number_is_shown_as_it_was_written(folder):
    folder.write({"a.md": page("release: [1.10, 1.2]")})
    assert '"1.10, 1.2"' in folder.run("list", "--columns", "release", "--format", "csv").stdout


def test_lists_do_not_multiply(folder):
    folder.write({"a.md": page("\n".join(f"{key}: {list(range(30))}" for key in "bcd"))})
    table = list_pages(folder.compile(), Listing(columns=("b", "c", "d")))
    assert len(Wiki(folder.wiki).query(table.sparql)) == 90


def test_a_spreadsheet_gets_text(folder):
    folder.write({"a.md": page('"=key": "=1+1"')})
    done = folder.run("list", "--columns", "=key", "--format", "csv")
    assert list(csv.reader(io.StringIO(done.stdout))) == [["page", "'=key"], ["a", "'=1+1"]]
