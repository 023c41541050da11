"""From pages to the facts that they state."""
