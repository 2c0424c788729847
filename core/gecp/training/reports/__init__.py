"""A run's report, as one HTML page with no scripts and no other files."""
