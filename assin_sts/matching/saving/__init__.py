"""A matcher as a folder. docs/formats.md describes it."""
