"""Rebuild the matcher that ships in the package, from real and from generated tables."""
