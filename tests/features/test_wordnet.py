"""The index against NLTK's own reader."""

import numpy as np
import pytest

from assin_sts.corpora.datasets import load_dataset
from benchmarks.plain_features import nltk_wordnet, wordnet_measures
from tests.builders import fitted, pairs_of, values

pytestmark = pytest.mark.needs("wordnet")


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return nltk_wordnet(tmp_path_factory.mktemp("nltk_data"))


@pytest.fixture(scope="module")
def group():
    return fitted("wordnet")


def test_sentences_have_nltks_values(reader, group):
    pairs = load_dataset("sample").splits["test"]
    expected = [wordnet_measures(reader, *texts) for texts in pairs]
    np.testing.assert_allclose(group.transform(pairs), expected, atol=1e-12)


def test_single_words_have_nltks_values(reader, group):
    random, couples = np.random.default_rng(0), []
    for synset in random.choice(
        [s for part in "nvar" for s in list(reader.all_synsets(part))[::7]], 1200
    ):
        kin = [
            synset,
            *synset.hypernyms(),
            *(s for above in synset.hypernyms() for s in above.hyponyms()),
        ]
        names = sorted({name for s in kin for name in s.lemma_names("por") if name.isalpha()})
        if names:
            couples += [
                tuple(random.choice(names, 2)),
                (names[0], couples[-1][0] if couples else "cão"),
            ]
    assert len(couples) > 700
    expected = [wordnet_measures(reader, *couple) for couple in couples]
    np.testing.assert_allclose(group.transform(pairs_of(*couples)), expected, atol=1e-12)


def test_a_long_text_is_compared_in_blocks(reader, group):
    long = " ".join(load_dataset("sample").splits["dev"].texts)
    np.testing.assert_allclose(
        list(values(group, long, "O cão late").values()),
        wordnet_measures(reader, long, "O cão late"),
    )


def test_inflected_words_are_found(group):
    assert values(group, "meninas correndo", "menino correr")["path_similarity"] == 1


def test_nothing_to_compare(group):
    assert set(values(group, "xyzw", "cão").values()) == {0}


@pytest.mark.needs("wordnet")
def test_a_lemma_of_several_words_is_one_entry():
    phrases, plain = fitted("phrases"), fitted("wordnet")
    assert phrases.known_words("Dois fins de semana") == {"dois": True, "fins de semana": True}
    assert list(plain.known_words("fim de semana")) == ["fim", "semana"]
    assert list(values(phrases, "gato", "cão").values()) == list(
        values(plain, "gato", "cão").values()
    )
