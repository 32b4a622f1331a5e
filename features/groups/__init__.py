"""The built-in feature groups, with one file for each."""
