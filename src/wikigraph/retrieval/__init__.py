"""Finding the pages and passages that bear on a question, by words, meaning and links."""
