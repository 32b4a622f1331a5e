import json
import math

import networkx
import numpy as np
import pytest
from gensim.models import KeyedVectors

from assin_sts.corpora.datasets import load_dataset
from assin_sts.features.build import fit_and_compute
from assin_sts.features.feature_set import FeatureSet
from assin_sts.features.graph import token_graph
from assin_sts.features.table import fitting_pairs
from assin_sts.tables import read_table
from tests.builders import fitted, pairs_of, random_vectors, values, word2vec_text

TEXTS = ["o gato dorme", "o cão dorme muito", "um gato come"]
GRAPH = networkx.DiGraph(
    [
        ("o", "gato"),
        ("gato", "dorme"),
        ("o", "cão"),
        ("cão", "dorme"),
        ("dorme", "muito"),
        ("um", "gato"),
        ("gato", "come"),
    ]
)


def test_lexical_by_hand():
    found = values(fitted("lexical"), "O gato viu o rato", "o gato dorme")
    assert found == pytest.approx(
        {"jaccard": 2 / 5, "dice": 4 / 7, "token_cosine": 3 / math.sqrt(7 * 3)}
    )


def test_embedding_equals_gensim(tmp_path):
    words = ["o", "gato", "cão", "dorme"]
    (tmp_path / "v.txt").write_bytes(word2vec_text(words, random_vectors(words)))
    vectors = KeyedVectors.load_word2vec_format(str(tmp_path / "v.txt"))
    group = fitted("embedding", embeddings=tmp_path / "v.txt")
    expected = {
        "embedding_cosine": vectors.n_similarity(["o", "gato"], ["cão", "dorme"]),
        "embedding_coverage": 4 / 5,
    }
    assert values(group, "O gato mia", "cão dorme") == pytest.approx(expected, abs=1e-6)
    assert values(group, "mia", "late") == {"embedding_cosine": 0, "embedding_coverage": 0}


def test_degrees_by_hand():
    assert values(fitted("centrality", TEXTS), "o gato o novo", "muito") == {
        "degree_min": 1,
        "degree_max": 2 + 4 + 2,
    }


def test_neighbours_equal_networkx():
    a, b = (
        {n for token in text for n in networkx.all_neighbors(GRAPH, token)}
        for text in (["o", "come"], ["dorme"])
    )
    assert values(fitted("neighbours", TEXTS), "o come novo", "dorme") == {
        "neighbour_overlap": len(a & b) / (len(a) + len(b))
    }


def test_other_centralities_equal_networkx():
    found, plain = values(fitted("pagerank", TEXTS), "muito", "o gato"), GRAPH.to_undirected()
    measures = (
        networkx.pagerank(GRAPH),
        networkx.eigenvector_centrality(plain),
        networkx.core_number(plain),
    )
    expected = [value for m in measures for value in sorted([m["muito"], m["o"] + m["gato"]])]
    assert list(found.values()) == pytest.approx(expected, abs=1e-4)


def test_training_rows_do_not_find_their_own_edges():
    train, unseen = (
        pairs_of(*((f"a{i} b{i}", f"c{i} d{i}") for i in range(30))),
        pairs_of(("a1 b1", "x y")),
    )
    features = FeatureSet(["centrality"], fitted("lexical")._provider)
    np.testing.assert_array_equal(
        fit_and_compute(features, train, unseen), [[0, 0]] * 30 + [[0, 2]]
    )
    everything = train.texts + unseen.texts[1:]
    np.testing.assert_array_equal(
        fit_and_compute(features, train, unseen, everything), [[2, 2]] * 31
    )


@pytest.mark.needs("assin2")
def test_assin2s_graph_has_the_published_size():
    dataset = load_dataset("assin2")
    graphs = [
        token_graph(tuple(p.texts))
        for p in (fitting_pairs(dataset), dataset.splits["test"], dataset.everything())
    ]
    assert [(len(graph), graph.number_of_edges()) for graph in graphs] == [
        (2342, 8787),
        (1967, 7090),
        (2542, 10327),
    ]


@pytest.mark.needs("assin1-br", "assin1-pt")
@pytest.mark.parametrize(
    ("name", "size"), [("assin1-pt", (9282, 35075)), ("assin1-br", (8675, 33441))]
)
def test_assin1s_test_graphs_are_near_the_published_sizes(name, size):
    graph = token_graph(tuple(load_dataset(name).splits["test"].texts))
    assert (len(graph), graph.number_of_edges()) == pytest.approx(size, rel=0.002)


@pytest.mark.needs("assin2", "wordnet")
def test_build_on_a_real_corpus(cli, tmp_path):
    result = cli(
        "features",
        "build",
        "--dataset",
        "assin2",
        "--published-splits",
        "--out",
        tmp_path / "f.parquet",
    )
    table, about = (
        read_table(tmp_path / "f.parquet"),
        json.loads((tmp_path / "f.parquet.json").read_text()),
    )
    assert "2,342 nodes  8,787 edges" in " ".join(result.stdout.split("\n")).replace("   ", "  ")
    assert len(table.rows) == 9448
    assert list(about["features"]) == [
        "lexical",
        "wordnet",
        "embedding",
        "centrality",
        "neighbours",
    ]
    assert about["coverage"]["test"]["wordnet"] > 0.8
    labels, jaccard = (
        np.array(table.cells(table.header.index(name)), float) for name in ("label", "jaccard")
    )
    assert np.corrcoef(labels, jaccard)[0, 1] > 0.5


def test_the_cache_goes_by_content(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "text_a,text_b,label\n" + "".join(f"o gato {i},o cão {i},{i % 5}\n" for i in range(20))

    def build(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return cli(
            "features", "build", "--dataset", name, "--features", "lexical,embedding,neighbours"
        ).stderr

    assert "cache" not in build("a.csv", rows)
    assert "From the cache: lexical, embedding, neighbours" in build("b.csv", rows)
    assert len({path.read_bytes() for path in tmp_path.glob("runs/*.csv")}) == 1
    assert "cache" not in build("a.csv", rows.replace("gato 7", "rato 7"))
    assert len(list(tmp_path.glob("runs/*.csv"))) == 3
