"""The index of the right table, and the ways to propose pairs."""
