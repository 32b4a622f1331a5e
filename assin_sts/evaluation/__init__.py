"""How good a model is: metrics, significance tests, baselines and plots."""
