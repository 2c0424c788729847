"""Layer 1: files, the home folder, logging, errors, seeds, options and ranks."""
