"""From stated facts to those that follow."""
