"""The small encoder, which is distilled from `minilm`. docs/small-encoder.md is its card."""
