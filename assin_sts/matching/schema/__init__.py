"""Which columns are compared, as what kind, and how their cells are read."""
