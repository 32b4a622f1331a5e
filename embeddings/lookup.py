"""The version of the rules by which words and texts become vectors.

Saved models and studies record it.

Version 2 differs from version 1 in three ways:

- An encoder applies every step that sentence-transformers applies. Version 1 pools the mean or the
  first token, and has no prompt, no lower-casing and no dense layer.
- In NILC's vectors, every digit of a word is looked up as 0, because they were trained that way.
- Features that read self-trained vectors are computed out of fold for the training pairs.

Version 3 also takes an encoder's limit of tokens from the tokeniser's `model_max_length`, where
current sentence-transformers keeps it.

Version 4 numbers the positions of RoBERTa from its padding token, as `transformers` does. The
earlier versions start at 2.
"""

LOOKUP_VERSION = 4
