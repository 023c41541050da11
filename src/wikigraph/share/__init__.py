"""Sharing the graph: triple stores, a SPARQL endpoint, the explorer, and static files."""
