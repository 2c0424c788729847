"""HTML pages that have no scripts and need no other file."""
