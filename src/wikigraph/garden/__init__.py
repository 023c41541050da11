"""Moving, merging and deleting pages, so that every link keeps its meaning."""
