"""An encoder's tokeniser."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.errors import AssinError

_FEW_CHARACTERS = 1000
Encoding = tuple[list[int], list[tuple[int, int]]]  # the tokens' numbers, and their characters


class Slot(NamedTuple):
    """A place in the input for two texts. It has one of the model's marks, or else a text."""

    mark: int
    text: int | None
    segment: int


class Tokeniser:
    def __init__(self, files: EncoderFiles) -> None:
        self._files = files
        self._first: tuple[set[str], tuple[Any, list[int]] | None] | None = None

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        if not texts:
            return []
        try:
            # Setting up 250,000 word pieces takes a second, which a command that scores one pair
            # can skip.
            if self._first is None:
                few = sum(map(len, texts)) < _FEW_CHARACTERS
                self._first = (set(texts), self._narrowed(texts)) if few else (set(), None)
            known, narrowed = self._first
            tokeniser, numbers = (
                narrowed if narrowed and known.issuperset(texts) else (self._whole, [])
            )
        except Exception as error:  # the library raises no narrower type
            raise AssinError("tokeniser_unreadable", name=self._files.name, error=error) from None
        tokeniser.no_padding()
        tokeniser.no_truncation()
        return [
            ([numbers[i] for i in e.ids] if numbers else e.ids, e.offsets)
            for e in tokeniser.encode_batch(list(texts))
        ]

    @cached_property
    def pair_template(self) -> list[Slot]:
        """For BERT: [CLS], the first text, [SEP], the second text, and [SEP]."""
        self._whole.no_padding()
        example = self._whole.encode("a", "a")
        slots = zip(example.ids, example.sequence_ids, example.type_ids, strict=True)
        # A text may have given several tokens.
        runs = groupby(map(Slot._make, slots), lambda slot: slot.text)
        return [slot for text, run in runs for slot in (run if text is None else [next(run)])]

    @cached_property
    def _whole(self) -> Any:
        from tokenizers import BertWordPieceTokenizer, Tokenizer

        options = self._files.settings("tokenizer_config.json")
        if "tokenizer.json" in self._files.paths:
            whole: Any = Tokenizer.from_file(str(self._files.paths["tokenizer.json"]))
            if (
                self._files.lookup_version > 1
                and "do_lower_case" in options
                and hasattr(whole.normalizer, "lowercase")
            ):
                # As in transformers, this setting wins.
                whole.normalizer.lowercase = options["do_lower_case"]
            return whole
        return BertWordPieceTokenizer(
            str(self._files.paths["vocab.txt"]),
            lowercase=options.get("do_lower_case", True),
            strip_accents=options.get("strip_accents"),
        )

    def _narrowed(self, texts: Sequence[str]) -> tuple[Any, list[int]] | None:
        """A unigram tokeniser with only the pieces that occur in `texts`, and those pieces'
        numbers.
        """
        from tokenizers import Tokenizer

        settings = self._files.settings("tokenizer.json")
        model, marks = (
            settings.get("model", {}),
            (settings.get("post_processor") or {}).get("special_tokens"),
        )
        if (
            model.get("type") != "Unigram"
            or model.get("byte_fallback")
            or not marks
            or not settings["normalizer"]
        ):
            return None
        pieces, fixed = (
            model["vocab"],
            1 + max(model["unk_id"], *(i for mark in marks.values() for i in mark["ids"])),
        )

        def build(numbers: Sequence[int]) -> Any:
            chosen = model | {"vocab": [pieces[number] for number in numbers]}
            return Tokenizer.from_str(json.dumps(settings | {"model": chosen, "added_tokens": []}))

        bare = build(range(fixed))
        parts = [
            bare.pre_tokenizer.pre_tokenize_str(bare.normalizer.normalize_str(text))
            for text in texts
        ]
        seen = " ".join([*texts, *(word for words in parts for word, _ in words)])
        if any(token["content"] in seen for token in settings["added_tokens"]):
            return None
        lowest = min(score for _, score in pieces)  # sets the cost of an unknown character
        first_lowest = next(i for i, (_, score) in enumerate(pieces) if score == lowest)
        numbers = sorted(
            {
                *range(fixed),
                first_lowest,
                *(i for i, (piece, _) in enumerate(pieces) if piece in seen),
            }
        )
        return build(numbers), numbers
