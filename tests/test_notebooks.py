"""The notebooks run from top to bottom, on the example and on wikis that lack what it has."""

import re

import nbclient
import nbformat
import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.slow

NOTEBOOKS = sorted((REPOSITORY / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
# For each notebook: what it must find in the example, and how many pictures it draws.
EXPECTED = {
    "1-sparql-tour": ("Tree Canopy", 0),
    "2-compounding-and-health": ("'ratio': 5.25", 4),
    "3-arguments-and-decisions": ("among them: Fit Aspirated Shields, Plant Kiln Street First", 2),
    "4-your-own-vocabulary": ("Tide Tables, by Ines Marlow, 1992", 0),
}
OTHER_WIKIS = {
    "untyped": {"a.md": "[[b]] [[$c^$]] [[lost]]", "b.md": "[[a]]", "$c^$.md": "[[a]]"},
    "unlinked": {"a.md": "Text."},
}


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def text_of(outputs):
    return "\n".join(each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs)


def execute(file, wiki=None):
    notebook = nbformat.read(file, as_version=4)
    [setting] = [cell for cell in notebook.cells if cell.source.startswith("WIKI = ")]
    if wiki:
        setting.source = f"WIKI = {str(wiki)!r}"
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": file.parent}}).execute()
    return outputs_of(notebook)


def test_all_are_covered():
    assert [file.stem for file in NOTEBOOKS] == list(EXPECTED)


@each_notebook
def test_on_the_example(file):
    outputs = execute(file)
    words, pictures = EXPECTED[file.stem]
    assert words in text_of(outputs)
    assert sum("image/png" in each.get("data", {}) for each in outputs) == pictures


@each_notebook
@pytest.mark.parametrize("kind", OTHER_WIKIS)
def test_one_variable_points_it_at_another_wiki(folder, file, kind):
    text = text_of(execute(file, folder.write(OTHER_WIKIS[kind]).wiki))
    assert text and "Canopy" not in text


@each_notebook
def test_saved_outputs_are_there_and_name_no_machine(file):
    text = text_of(outputs_of(nbformat.read(file, as_version=4)))
    assert EXPECTED[file.stem][0] in text
    assert not re.search(r"(?<![\w:/>.-])/\w+/|[A-Z]:\\", text)
