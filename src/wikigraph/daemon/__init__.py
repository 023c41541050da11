"""A process that keeps one wiki compiled, and runs commands for their own processes."""
