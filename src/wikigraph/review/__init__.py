"""What a change did to a wiki: two revisions from git, compared as graphs."""
