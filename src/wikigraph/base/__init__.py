"""Small tools that know nothing about wikis."""
