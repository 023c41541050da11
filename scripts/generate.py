"""Write the files that are derived from ontology/, shapes/ and queries/. A test fails if one is stale."""

import json
from itertools import combinations
from pathlib import Path

from wikigraph.base.cache import digest
from wikigraph.base.turtle import Document
from wikigraph.policy import layers
from wikigraph.policy.axioms import close, hierarchy_axioms

ROOT = Path(__file__).parent.parent


def closure() -> str:
    """What owlrl adds to the built-in axioms, for every combination of the profiles that have any."""
    profiles = sorted(folder.name for folder in (ROOT / "ontology/profiles").iterdir())
    entries = []
    for chosen in (each for size in range(len(profiles) + 1) for each in combinations(profiles, size)):
        ontology = Document()
        for file in layers.layered_files(layers.ONTOLOGY, chosen, ROOT / "no-project").values():
            ontology.parse(file.read_text(encoding="utf-8"), file, "o")
        axioms = hierarchy_axioms(ontology)
        entailed = [triple for triple in close(axioms) if triple not in axioms]
        entries.append(json.dumps({"profiles": chosen, "axioms": digest(axioms), "entailed": entailed}))
    return '{"about": "Written by `make generate`.", "closures": [\n' + ",\n".join(entries) + "\n]}\n"


GENERATED = {"ontology/closure.json": closure}

if __name__ == "__main__":
    for name, render in GENERATED.items():
        (ROOT / name).write_text(render(), encoding="utf-8", newline="\n")
