"""Where a wiki is, and the config, ontology, shapes and queries in force for it."""
