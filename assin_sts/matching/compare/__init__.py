"""Each file adds one kind of evidence to the pairs, as named columns."""
