"""The matcher's work on texts: search, pair features, the fit to the tables at hand, and the network."""
