- id: wikigraph-check
  name: wikigraph check
  description: Validate and lint the whole wiki when a page or its policy changes.
  entry: wikigraph check
  language: python
  files: (?i)(\.md|\.markdown)$|(^|/)\.wiki/
  # Renaming one page breaks links in others, so the changed files alone would not show it.
  pass_filenames: false
