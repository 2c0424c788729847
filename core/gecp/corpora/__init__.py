"""Layer 4: examples, gold edits, scores, file layouts and public data sets."""
