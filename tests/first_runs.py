"""A check with no config, and the markers of each flavor."""

from conftest import TODAY

from wikigraph import Wiki

VAULT = {".obsidian/app.json": "{}"}
LOGSEQ = {"logseq/config.edn": "{}"}
MKDOCS = {"../mkdocs.yml": "docs_dir: wiki"}
GITHUB = {"Home.md": "", "_Sidebar.md": ""}
LINK_RULES = ("dead-link", "dead-edge", "stale-index-entry", "unlinked-value")


def found(folder, *rules):
    return [each for each in Wiki(folder.wiki).check(today=TODAY) if each.rule in (rules or LINK_RULES)]


def severities(folder, *rules):
    return [each.severity for each in found(folder, *rules)]
