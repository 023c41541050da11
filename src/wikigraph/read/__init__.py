"""Files in, immutable pages with positions out. Nothing here knows about RDF."""
