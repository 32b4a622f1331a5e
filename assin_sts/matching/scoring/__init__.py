"""From candidates to probabilities: the text network, the weights of the columns, and what labels teach."""
