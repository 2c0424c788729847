"""Variants of post-training, compared over seeds from one base."""
