"""Adds synthetic errors to clean text, to make training pairs."""
