"""Validating pages with SHACL."""
