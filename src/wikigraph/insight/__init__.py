"""Answers about a whole wiki or one page: metrics, edges, and the pages to read."""
