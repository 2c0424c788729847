"""Layer 8: settings, runs, their resumable stages, synthetic noise and reports."""
