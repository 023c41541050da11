"""The SPARQL that `list` runs. Each test is a subquery of its own, so that the cost stays linear."""

import re
from collections.abc import Sequence

from wikigraph.base.errors import WikigraphError, did_you_mean
from wikigraph.base.rdf import RDF, RDFS, WG, literal, text_of
from wikigraph.base.sparql import with_prefixes
from wikigraph.base.text import counted, nfc
from wikigraph.export.turtle import TurtleWriter
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.query.listing_keys import PAGE, ListedKey, ListedKeys
from wikigraph.read.dates import parse_date

_CONDITION = re.compile(r"\s*(!?)([^!=<>~]*)(?:(!=|>=|=>|<=|=<|==|!~|[=<>~])(.*))?", re.DOTALL)
_SPELLINGS = {"==": "=", "=>": ">=", "=<": "<="}
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,19}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})")
_DATED = "^[0-9]{4}-[0-9]{2}"
_PERIOD = re.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2]))?")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?")
_FILE_NAME = 'REPLACE({}, "^.*/|[.][^./]*$", "")'


class ListingQuery:
    """Built up clause by clause. `properties` are all that the store needs to hold for it."""

    def __init__(self, compilation: Compilation) -> None:
        self._compilation, self._project = compilation, compilation.project
        self._name = Display(compilation).name
        self._short = TurtleWriter(self._project.prefixes).shorten
        self.keys = ListedKeys(compilation)
        self.properties = {WG.path}
        self._clauses = ["?page wg:path ?_path .", f"BIND (LCASE({_FILE_NAME.format('?_path')}) AS ?_name)"]
        self._order: list[str] = []
        self._sorted: list[str] = []

    def of_types(self, names: Sequence[str]) -> None:
        kinds = " ".join(self._short(self.keys.type(name)) for name in names)
        self.properties.add(RDF.type)
        self._keep([f"VALUES ?type {{ {kinds} }}", "?page a ?type ."])

    def tagged(self, name: str) -> None:
        """As in Obsidian, case does not matter, and `a` takes in `a/b`."""
        tag = nfc(name.strip().removeprefix("#")).lower()
        used = {text_of(value).lower() for _, value in self._compilation.facts.pairs(WG.tag)}
        if not any(f"{each}/".startswith(f"{tag}/") for each in used):
            self._project.feedback.notice(f"No page has the tag '{tag}'.{did_you_mean(tag, used)}")
        self.properties.add(WG.tag)
        test = f'STRSTARTS(CONCAT(LCASE(STR(?tag)), "/"), {literal(tag + "/")})'
        self._keep(["?page wg:tag ?tag .", f"FILTER ({test})"])

    def where(self, condition: str) -> ListedKey | None:
        """The key, unless the pages must lack it."""
        parts = _CONDITION.fullmatch(nfc(condition))
        if not parts or not parts[2].strip() or (parts[3] and (parts[1] or not parts[4].strip())):
            raise WikigraphError(
                f"'{condition}' is no condition. Write KEY, !KEY, or KEY=VALUE with = != < <= > >= ~ or !~."
            )
        key = self.keys.key(parts[2].strip())
        operator = _SPELLINGS.get(parts[3], parts[3] or "")
        lines = self._texts(key) if operator or not key.properties else [self._values(key, "?value")]
        if operator:
            lines.append(f"FILTER ({self._test(key, operator.removeprefix('!'), parts[4].strip())})")
        self._keep(lines, unless=bool(parts[1]) or operator.startswith("!"))
        return None if parts[1] else key

    def sort_by(self, given: str) -> ListedKey:
        """Either way, numbers and dates come before text, and pages without the key come last."""
        key, is_falling = self.keys.key(given.lstrip("+-")), given.startswith("-")
        rank = f"?_sort{len(self._sorted) + 1}"
        self._sorted.append(rank)
        lines = [*self._texts(key), "BIND (COALESCE(xsd:decimal(?text), LCASE(?text)) AS ?rank)"]
        head = f"OPTIONAL {{ SELECT ?page ({'MAX' if is_falling else 'MIN'}(?rank) AS {rank}) WHERE {{"
        self._clauses += [head, *_indented(lines), "} GROUP BY ?page }"]
        self._order.append(f"(!BOUND({rank}))")
        if key.properties:
            self._order.append(f'DESC(isNumeric({rank}) || REGEX(STR({rank}), "{_DATED}"))')
        self._order.append(f"{'DESC' if is_falling else 'ASC'}({rank})")
        return key

    def text(self, columns: dict[str, ListedKey], limit: int | None) -> str:
        """`columns` are by variable. Keys with lists share one UNION, so their values do not multiply."""
        order = f"ORDER BY {' '.join([*self._order, '?_name', '?_path'])}"
        lines = self._clauses
        if limit is not None:
            kept = " ".join(["?page ?_name ?_path", *self._sorted])
            lines = [f"{{ SELECT {kept} WHERE {{", *_indented(lines), f"}} {order} LIMIT {limit} }}"]
        cells = [(key, f"{{ {self._values(key, '?' + name)} }}") for name, key in columns.items()]
        lines = lines + [f"OPTIONAL {pattern}" for key, pattern in cells if not key.has_lists]
        if lists := [pattern for key, pattern in cells if key.has_lists]:
            lines.append(f"OPTIONAL {{ {' UNION '.join(lists)} }}")
        selected = " ".join(f"?{name}" for name in (PAGE, *columns))
        text = "\n".join([f"SELECT {selected} WHERE {{", *_indented(lines), "}", order, ""])
        return with_prefixes(text, self._project.prefixes).removesuffix(text).replace("> ", ">\n") + text

    def _keep(self, lines: list[str], *, unless: bool = False) -> None:
        self._clauses += ["MINUS " * unless + "{ SELECT DISTINCT ?page WHERE {", *_indented(lines), "} }"]

    def _values(self, key: ListedKey, variable: str) -> str:
        self.properties.update(key.properties)
        if key.is_type:
            kinds = " ".join(map(self._short, sorted({kind for _, kind in key.pairs})))
            return f"VALUES {variable} {{ {kinds} }} ?page a {variable} ."
        return f"?page {'|'.join(map(self._short, key.properties))} {variable} ."

    def _texts(self, key: ListedKey) -> list[str]:
        """Binds each of the key's values as ?value, and as ?text, which for a link is its name."""
        name = _FILE_NAME.format("?path")
        if not key.properties:
            return ["?page wg:path ?path .", "BIND (?page AS ?value)", f"BIND ({name} AS ?text)"]
        values = self._values(key, "?value")
        if key.is_type:
            kinds = sorted({kind for _, kind in key.pairs})
            named = " ".join(f"({self._short(kind)} {literal(self._name(kind))})" for kind in kinds)
            return [f"VALUES (?value ?text) {{ {named} }}", "?page a ?value ."]
        if not key.has_links:
            return [values, "BIND (STR(?value) AS ?text)"]
        self.properties |= {RDFS.label, WG.filePath}
        return [
            values,
            "OPTIONAL { ?value wg:path ?path }",
            "OPTIONAL { ?value rdfs:label|wg:filePath ?label }",
            f"BIND (COALESCE({name}, ?label, STR(?value)) AS ?text)",
        ]

    def _test(self, key: ListedKey, operator: str, given: str) -> str:
        if key.is_type and operator == "=":
            return f"?value = {self._short(self.keys.type(given))}"
        is_quoted = len(given) > 1 and given[0] == given[-1] and given[0] in "\"'"
        text = given[1:-1] if is_quoted else given
        if text.startswith("[[") and text.endswith("]]"):
            text = text[2:-2].partition("|")[0]
        if key.properties == (WG.tag,):
            text = text.removeprefix("#")
        if operator == "~":
            return f"CONTAINS(LCASE(?text), {literal(text.lower())})"
        tests = [] if is_quoted else self._measures(key, operator, text)
        if operator == "=" or not tests:
            tests.append(f"LCASE(?text) {operator} {literal(text.lower())}")
        if operator == "=" and (key.has_links or not key.properties):
            found = self._compilation.site.resolver.link(text, "")  # By a path, a title or an alias too.
            if found.kind == "page":
                tests.append(f"?value = {self._compilation.site.iris[found.path]}")
        return " || ".join(tests)

    def _measures(self, key: ListedKey, operator: str, text: str) -> list[str]:
        """The tests of `text` as a number and as a date. A date is compared as far as it is given."""
        texts = [self._name(value) for _, value in key.pairs]
        numbers = sum(bool(_NUMBER.fullmatch(each)) for each in texts)
        dates = sum(bool(re.match(_DATED, each)) for each in texts)
        tests, fitting = [], 0
        if is_number := _NUMBER.fullmatch(text):
            tests.append(f"xsd:decimal(?text) {operator} {text.removesuffix('.')}")
            fitting += numbers
        if (moment := _moment(text)) and (dates or not is_number):
            start = f'SUBSTR(REPLACE(?text, " ", "T"), 1, {len(moment)})'
            tests.append(f'(REGEX(?text, "{_DATED}") && {start} {operator} "{moment}")')
            fitting += dates
        if operator == "=":
            return tests
        if not tests and 2 * (numbers + dates) > len(texts):
            wanted = "a number, such as 7.5" if numbers > dates else "a date, as YYYY-MM-DD"
            raise WikigraphError(f"`{key.name}` cannot be compared with '{text}'. Write {wanted}.")
        if tests and fitting < len(texts):
            self._project.feedback.notice(
                f"{counted(len(texts) - fitting, 'value')} of `{key.name}` cannot be compared with {text}."
                + ("" if is_number else ' To read every spelling of a date, give it `datatype = "xsd:date"`.')
            )
        return tests


def _moment(text: str) -> str:
    if _PERIOD.fullmatch(text) or _MOMENT.fullmatch(text):
        return text.replace(" ", "T")
    day = parse_date(text)
    return day.isoformat() if day else ""


def _indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]
