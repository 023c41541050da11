- id: wikigraph-check
  name: wikigraph check
  description: Validate and lint the whole wiki.
  entry: wikigraph check
  language: python
  # pre-commit matches no deleted file, and deleting a page or an attachment breaks the links to it.
  always_run: true
  # Renaming one page breaks links in others, so the changed files alone would not show it.
  pass_filenames: false
