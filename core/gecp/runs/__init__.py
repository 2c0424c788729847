"""A run: resolved settings, and named stages that can be replayed."""
