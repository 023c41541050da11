"""A validation report's results as findings in the authors' own words."""

from collections.abc import Iterator

from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import RDF, SH, WG, Term, Triple, is_iri, local_name, text_of
from wikigraph.base.text import shorten
from wikigraph.base.turtle import Document
from wikigraph.check.finding import Hit, milder
from wikigraph.check.place import Places
from wikigraph.check.rules import SHACL_SEVERITIES, Rule
from wikigraph.graph.compilation import Compilation
from wikigraph.graph.display import Display
from wikigraph.policy.shapes import active_shapes, first_text, heading_of, order_of, rule_name, target_classes

# For a shape with no message of its own: by SHACL parameter, what is wrong and what to do.
_WORDING = {
    "minCount": ("{key} needs at least {limit} value(s).", "Add {key} to the frontmatter."),
    "maxCount": ("{key} may have at most {limit} value(s).", "Remove the others."),
    "hasValue": ("{key} lacks '{limit}'.", "Add '{limit}' to {key}."),
    "datatype": (
        "{key} holds '{value}', which is not of the datatype {limit}.",
        "Write a value of that datatype.",
    ),
    "class": ("{key} names {value}, which is not of the type '{limit}'.", "Name a page of that type."),
    "in": ("{key} holds '{value}', which is not allowed.", "Write one of: {limit}."),
    "pattern": ("{key} holds '{value}', which does not match {limit}.", "Write a value that matches."),
}
_OTHER_WORDING = ("{key} breaks the shape's sh:{parameter}{with_value}.", "See the shape in {file}.")
_IRI = lazy_pattern(r"<?((?:urn:|https?://)[^\s<>\"]*[^\s<>\".,;)'])>?")


class ShapeFindings:
    def __init__(self, compilation: Compilation, rules: dict[str, Rule]) -> None:
        self._compilation, self._rules = compilation, rules
        self._shapes, self._report = compilation.project.shapes, Document()
        self._places, self._display = Places(compilation), Display(compilation)
        self._active = active_shapes(self._shapes)
        self._owners: dict[Term, list[Term]] = {}
        for shape in self._active:
            parts = [shape]
            for part in parts:
                self._owners.setdefault(part, []).append(shape)
                parts += [each for each in self._shapes.objects(part, SH.property) if each not in parts]

    def _is_draft(self, node: Term) -> bool:
        statuses = self._compilation.index.objects(node, WG.status)
        return self._compilation.project.vocabulary.draft_status in (
            text_of(each).lower() for each in statuses
        )

    def hits(self, report: list[Triple]) -> list[Hit]:
        self._report = Document(sorted(report))
        results = sorted((result for _, result in self._report.pairs(SH.result)), key=self._rank)
        found = (hit for result in results for hit in self._hits(result))
        return list({(hit.identity, hit.line, hit.message): hit for hit in found}.values())

    def _rank(self, result: Term) -> tuple[float, list[Term]]:
        """The shape's own order, and beyond it any order that is the same on every run."""
        parts = [
            self._report.value(result, each) or ""
            for each in (SH.sourceShape, SH.focusNode, SH.sourceConstraintComponent, SH.value)
        ]
        return order_of(self._shapes, parts[0]), parts

    def _hits(self, result: Term) -> Iterator[Hit]:
        report, shapes, facts = self._report, self._shapes, self._compilation.facts
        node, part = report.value(result, SH.focusNode) or "", report.value(result, SH.sourceShape) or ""
        path, value = report.value(result, SH.resultPath), report.value(result, SH.value)
        owners = self._owners.get(part, [])
        typed = [
            each
            for each in owners
            if any(facts.holds(node, RDF.type, kind) for kind in target_classes(shapes, each))
        ]
        for shape in typed or owners[:1]:
            rule = self._rules[rule_name(shapes, shape)]
            heading = heading_of(shapes, part)
            page, line = self._places.of(
                node, path if path and is_iri(path) and not heading else None, value, rule.file
            )
            message, remedy, subject = self._wording(result, part, rule)
            if heading:
                empty = self._empty_section_line(page, heading.lower())
                line = empty or 1
                message = (
                    message
                    if shapes.value(part, SH.message)
                    else f"This page has no filled section '{heading}'."
                )
                action = "Fill it" if empty else f"Add '## {heading}'"
                remedy = f"{action}. {first_text(shapes, part, SH.description)}".strip()
            hint = first_text(shapes, shape, SH.description) if shape != part and heading else ""
            declared = shapes.value(part, SH.severity) or shapes.value(shape, SH.severity)
            severity = rule.severity if rule.configured else SHACL_SEVERITIES.get(declared, "error")
            severity = milder(severity, "warning") if self._is_draft(node) else severity
            yield Hit(
                rule.name,
                severity,
                page,
                line,
                message,
                f"{remedy} {hint}".strip(),
                subject,
                section=heading,
                hint=hint,
                row={"value": value} if value else {},
                is_lack=bool(heading)
                or report.value(result, SH.sourceConstraintComponent) == SH.MinCountConstraintComponent,
            )

    def _empty_section_line(self, path: str, name: str) -> int | None:
        names_of, page = self._compilation.project.vocabulary.section_names, self._compilation.pages.get(path)
        headings = page.headings if page else ()
        return next((each.line for each in headings if name in names_of(each.name, each.level)), None)

    def _wording(self, result: Term, part: Term, rule: Rule) -> tuple[str, str, str]:
        """The message, the help and the subject."""
        report, shapes, display = self._report, self._shapes, self._display
        component = local_name(report.value(result, SH.sourceConstraintComponent) or "").removesuffix(
            "ConstraintComponent"
        )
        parameter = component.lower() if component.isupper() else component[:1].lower() + component[1:]
        path, value = (
            shapes.value(part, SH.path) or report.value(result, SH.resultPath),
            report.value(result, SH.value),
        )
        limit = shapes.value(part, SH[parameter]) or '""'
        shown = shorten(display.name(value)) if value else ""
        words = {
            "key": f"`{self._path_name(path)}`" if path else "This page",
            "limit": ", ".join(map(display.name, shapes.members(limit) or [limit])),
            "value": shown,
            "with_value": f" with '{shown}'" if shown and path else "",
            "parameter": parameter,
            "file": rule.file.name,
        }
        message, remedy = (each.format_map(words) for each in _WORDING.get(parameter, _OTHER_WORDING))
        if parameter == "minCount" and words["limit"] == "1":
            message = f"This page has no {words['key']}."
        constraint = report.value(result, SH.sourceConstraint) or part
        if shapes.value(part, SH.message) or shapes.value(constraint, SH.message):
            own = min(map(text_of, report.objects(result, SH.resultMessage)), default=message)
            message = _IRI.sub(lambda iri: display.name(f"<{iri[1]}>"), own)
        wanted = words["limit"] if parameter == "hasValue" else display.stable_name(value) if value else ""
        subject = " ".join(filter(None, (self._path_name(path) if path else "", parameter, wanted)))
        return message, first_text(shapes, part, SH.description) or remedy, subject

    def _path_name(self, path: Term, depth: int = 0) -> str:
        shapes = self._shapes
        if is_iri(path) or depth > 8:
            return self._display.name(path)
        if steps := shapes.members(path):
            return "/".join(self._path_name(step, depth + 1) for step in steps)
        if options := shapes.members(shapes.value(path, SH.alternativePath)):
            return " or ".join(self._path_name(option, depth + 1) for option in options)
        forms = {
            SH.inversePath: "inverse of {}",
            SH.zeroOrMorePath: "{}*",
            SH.oneOrMorePath: "{}+",
            SH.zeroOrOnePath: "{}?",
        }
        inner = ((form, shapes.value(path, kind)) for kind, form in forms.items())
        return next(
            (form.format(self._path_name(step, depth + 1)) for form, step in inner if step), "its path"
        )
