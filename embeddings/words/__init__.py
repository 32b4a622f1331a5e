"""Static word vectors: their files, their conversion and their training."""
