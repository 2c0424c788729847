"""Layer 2: the hooks, the catalog of installed plugins, installing and scaffolds."""
