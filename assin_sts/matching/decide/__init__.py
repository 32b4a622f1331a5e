"""From probabilities and labels to links: partners, clusters and settlements."""
