"""The rules in force, lint queries and shapes: as the config sets them, and as `rules` explains them."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal, cast

import msgspec

from wikigraph.base import sparql
from wikigraph.base.errors import WikigraphError, did_you_mean, error_in
from wikigraph.base.patterns import lazy_pattern
from wikigraph.base.rdf import RDFS, SH, WG, XSD, Term, datatype_of, text_of
from wikigraph.check.finding import SEVERITIES, Severity
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.policy.query_file import QueryFile
from wikigraph.policy.shapes import (
    Requirement,
    active_shapes,
    file_of,
    first_text,
    requirements,
    rule_name,
    target_classes,
)
from wikigraph.query.parameters import literal_parameter

Kind = Literal["lint", "shape"]
KINDS: tuple[Kind, ...] = ("lint", "shape")
PLACEHOLDER = lazy_pattern(r"\{\??(\w+)\}")
SHACL_SEVERITIES: dict[Term | None, Severity] = {SH.Warning: "warning", SH.Info: "info"}
_OFF = "off"


class Rule(msgspec.Struct, frozen=True):
    name: str
    kind: Kind
    file: Path
    severity: Severity
    description: str
    explanation: str
    query: QueryFile | None = None
    parameters: dict[str, Term] = {}
    configured: bool = False  # Whether the config chose the severity.
    enabled: bool = True

    def header(self, key: str) -> str:
        return self.query.header.get(key, "") if self.query else ""

    @property
    def is_grouped(self) -> bool:
        """Whether text shows its findings about one subject as one."""
        return bool(self.header("group"))


def rules_in_force(project: Project) -> dict[str, Rule]:
    queries = project.queries(layers.LINT).values()
    rules = {query.name: _lint_rule(project, query) for query in queries if query.text.strip()}
    shapes = project.shapes
    for shape in active_shapes(shapes):
        name, file = rule_name(shapes, shape), file_of(shapes, shape)
        if name in rules and rules[name].kind == "lint":
            raise error_in(file, None, f"the shape '{name}' has the name of a lint rule. Rename one of them.")
        severity: Severity = SHACL_SEVERITIES.get(shapes.value(shape, SH.severity), "error")
        label = (
            first_text(shapes, shape, RDFS.label)
            or first_text(shapes, shape, SH.name)
            or f"A page does not fit the shape in {file.name}."
        )
        rules[name] = Rule(name, "shape", file, severity, label, first_text(shapes, shape, RDFS.comment))
    for name, rule in rules.items():
        if layers.is_built_in(rule.file) and name not in project.config.rules:
            severity = "info" if name in project.flavor.mild_rules else rule.severity
            rules[name] = msgspec.structs.replace(
                rule, severity=severity, enabled=name not in project.flavor.idle_rules
            )
    for name, setting in project.config.rules.items():
        if name not in rules:
            raise project.error(f"rules.{name}", f"there is no rule '{name}'.{did_you_mean(name, rules)}")
        rules[name] = _configure(
            project, rules[name], {"severity": setting} if isinstance(setting, str) else setting
        )
    for names in project.config.ignore.values():
        for name in set(names) - {"*", *rules}:
            raise project.error("ignore", f"there is no rule '{name}' to ignore.{did_you_mean(name, rules)}")
    return dict(sorted(rules.items()))


def _lint_rule(project: Project, query: QueryFile) -> Rule:
    for key, value in query.header.items():
        if key.startswith("severity") and value.lower() not in SEVERITIES:
            raise error_in(
                query.file,
                query.header_lines[key],
                f"there is no severity '{value}'.{did_you_mean(value, SEVERITIES)}",
            )
    if not layers.is_built_in(query.file):
        _vet(project, query)
    parameters = {}
    for name, default in query.parameters.items():
        if default is None:
            raise error_in(
                query.file, None, f"the parameter '{name}' needs a default: '# param: {name} = 90'."
            )
        parameters[name] = literal_parameter(default)
    # The one parameter that is a setting of its own, since fix and the hooks follow it too.
    if query.name == "one-way-edge" and "reciprocity" in parameters:
        parameters["reciprocity"] = literal_parameter(project.config.reciprocity)
    severity = cast(Severity, query.header.get("severity", "warning").lower())
    description = query.description or query.header.get("message", "")
    return Rule(query.name, "lint", query.file, severity, description, query.prose, query, parameters)


def _vet(project: Project, query: QueryFile) -> None:
    sparql.vet(query.text, str(query.file), allow_service=project.allow_service, prefixes=project.prefixes)
    selected = sparql.selected_variables(query.text)
    if sparql.form_of(query.text) != "SELECT" or "page" not in selected:
        raise error_in(query.file, None, "a rule must be a SELECT of ?page.")
    known = {*selected, *query.parameters, "today", "share"}
    for key, template in query.header.items():
        for name in PLACEHOLDER.findall(template) if key.startswith(("message", "help")) else ():
            if name not in known:
                message = f"{{{name}}} is neither selected nor a parameter.{did_you_mean(name, known)}"
                raise error_in(query.file, query.header_lines[key], message)


def _configure(project: Project, rule: Rule, settings: dict[str, Any]) -> Rule:
    for key, value in settings.items():
        place = f"rules.{rule.name}.{key}"
        if key == "severity":
            if value not in (choices := (*SEVERITIES, _OFF)):
                raise project.error(
                    place, f"there is no severity '{value}'.{did_you_mean(str(value), choices)}"
                )
            chosen = {"enabled": False} if value == _OFF else {"severity": value, "configured": True}
            rule = msgspec.structs.replace(rule, **chosen)
        elif key not in rule.parameters:
            hint = did_you_mean(key, ["severity", *rule.parameters])
            raise project.error(place, f"the rule '{rule.name}' has no setting '{key}'.{hint}")
        elif _is_number(rule.parameters[key]) and not _is_number(literal_parameter(value)):
            raise project.error(place, f"'{key}' of the rule '{rule.name}' must be a number.")
        else:
            rule = msgspec.structs.replace(rule, parameters=rule.parameters | {key: literal_parameter(value)})
    return rule


def _is_number(term: Term) -> bool:
    return datatype_of(term) in (XSD.integer, XSD.decimal, XSD.double)


def named_rule(rules: dict[str, Rule], name: str) -> Rule:
    if name not in rules:
        raise WikigraphError(
            f"There is no rule '{name}'.{did_you_mean(name, rules)} `wikigraph rules` lists them."
        )
    return rules[name]


def choose_rules(
    rules: dict[str, Rule], kinds: Collection[Kind], select: Iterable[str], ignore: Iterable[str]
) -> list[Rule]:
    """Selecting a rule runs it even if the config turns it off."""
    selected = [named_rule(rules, name) for name in dict.fromkeys(select)]
    for rule in selected:
        if rule.kind not in kinds:
            raise WikigraphError(f"This command does not run '{rule.name}'. Use `wikigraph check`.")
    ignored = {named_rule(rules, name).name for name in ignore}
    chosen = selected or [rule for rule in rules.values() if rule.enabled and rule.kind in kinds]
    return [rule for rule in chosen if rule.name not in ignored]


def level_of(rule: Rule) -> str:
    return rule.severity if rule.enabled else "off"


def _bullet(need: Requirement) -> str:
    name = f"The section {need.name}" if need.property == WG.section else f"`{need.name}`"
    return f"- {name}. {need.hint}".rstrip()


def explain(project: Project, rule: Rule) -> str:
    settings = "".join(f" `{name}` is {text_of(term)}." for name, term in rule.parameters.items())
    parts = [f"## {rule.name}", rule.description, f"Severity: {level_of(rule)}.{settings}"]
    if rule.explanation != rule.description:
        parts.append(rule.explanation)
    shapes = project.shapes
    for shape in active_shapes(shapes):
        for kind in target_classes(shapes, shape) if rule_name(shapes, shape) == rule.name else ():
            needs = [_bullet(each) for each in requirements(project, kind)]
            parts += (
                [f"A page of the type `{project.vocabulary.spelling(kind)}` needs:", "\n".join(needs)]
                if needs
                else []
            )
    return "\n\n".join(filter(None, parts)) + "\n"
