"""What was done to a wiki, from its logs and from git."""
