"""The recipe of the matcher's networks."""
