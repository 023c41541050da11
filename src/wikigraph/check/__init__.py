"""SHACL validation and lint rules, as findings."""
