"""Layer 3: tokens, edits, alignment, spacing, protected spans and languages."""
