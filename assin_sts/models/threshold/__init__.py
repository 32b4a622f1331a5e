"""The threshold mode of Cadamuro and Gruppo (2023)."""
