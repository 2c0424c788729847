"""Decoding with any encoder-decoder: its vocabulary, its search, and its output as edits."""
