"""Layer 5: checkpoints on disk, and the interface of the registry that records them."""
