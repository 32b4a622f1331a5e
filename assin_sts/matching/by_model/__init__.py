"""Matching in which a sentence model decides, as it does with `--model`."""
