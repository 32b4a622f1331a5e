"""Named contributions in log odds, their sum, and how they are fitted."""
