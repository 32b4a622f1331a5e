"""From probabilities to links. Nothing is decided anywhere else."""
