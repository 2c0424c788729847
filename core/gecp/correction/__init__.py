"""Layer 6: from text or a document, through a model, to edits of that text."""
