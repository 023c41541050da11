"""The graph as files and as the objects of other libraries."""
