"""Pages in, a reasoned graph out: resolve links, state facts, infer."""
