"""A rule, explained in markdown. `wikigraph rules NAME` and docs/rules.md are both this."""

from wikigraph.base.rdf import WG, text_of
from wikigraph.check.rules import Rule
from wikigraph.policy.project import Project
from wikigraph.policy.shapes import Requirement, active_shapes, requirements, rule_name, target_classes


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
