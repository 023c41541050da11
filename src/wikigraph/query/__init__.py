"""Running SPARQL on a compiled wiki."""
