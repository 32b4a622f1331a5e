"""The small encoder, which is distilled from `minilm`. docs/model-cards.md has its card."""
