"""Compares variants of post-training from one base model, over several seeds."""
