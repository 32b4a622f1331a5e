"""Normalisation, pairs of texts, and the readers of quantities and of values in cells."""
