"""Labels: how they are read, kept, asked for, and used to measure a result."""
