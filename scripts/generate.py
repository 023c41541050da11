"""Write the files that are derived from ontology/, shapes/ and queries/. A test fails if one is stale."""

from pathlib import Path
from tempfile import TemporaryDirectory

from wikigraph.check.rules import explain, rules_in_force
from wikigraph.policy import layers
from wikigraph.policy.project import Project
from wikigraph.policy.prose import prose_schema

ROOT = Path(__file__).parent.parent


def _project(scratch: str, *profiles: str) -> Project:
    (Path(scratch) / ".wiki").mkdir(exist_ok=True)
    (Path(scratch) / ".wiki/config.toml").write_text(f"profile = {list(profiles)}")
    return Project(Path(scratch), cache=False)


def rule_reference() -> str:
    """The default rules, then what each profile adds or replaces."""
    rows, parts, seen = [], [], set()
    for profile in ("", *sorted(layers.known_profiles())):
        with TemporaryDirectory() as scratch:
            project = _project(scratch, *filter(None, [profile]))
            for rule in rules_in_force(project).values():
                if rule.file not in seen:
                    seen.add(rule.file)
                    title = f"{rule.name} ({profile} profile)" if profile else rule.name
                    anchor = title.replace(" (", "-").replace(" ", "-").rstrip(")")
                    rows.append(f"| [{title}](#{anchor}) | {rule.severity} | {rule.description} |")
                    parts.append(explain(project, rule).replace(rule.name, title, 1))
    head = [
        "# Rules",
        "",
        "`make generate` writes this page from `queries/lint/` and `shapes/`. `wikigraph rules NAME`",
        "shows the same for the rules in force in your project.",
        "[Checking](checking.md) says how to tune them.",
        "",
        "| Rule | Severity | Fires when |",
        "|---|---|---|",
    ]
    return "\n".join([*head, *rows, "", *parts])


def schema_reference() -> str:
    with TemporaryDirectory() as scratch:
        prose = prose_schema(_project(scratch))
    note = "`make generate` writes this page. `wikigraph schema` shows the same for your project."
    return prose.replace("\n\n", f"\n\n{note}\n\n", 1)


GENERATED = {
    "docs/rules.md": rule_reference,
    "docs/schema.md": schema_reference,
}

if __name__ == "__main__":
    for name, render in GENERATED.items():
        (ROOT / name).write_text(render(), encoding="utf-8", newline="\n")
