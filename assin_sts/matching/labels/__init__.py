"""Labels: how they are read, kept, asked for, learned from, and used to measure a result."""
