"""What the two shipped scorers learn from: three corpora, model-written pairs, and pairs that a
program makes.
"""
