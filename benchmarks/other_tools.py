"""A scorer in MTEB, in LangChain and, once exported, in sentence-transformers.

Each is set beside `encode`.

Usage: python -m benchmarks.other_tools [MODEL]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import mteb
import numpy as np
from langchain_core.vectorstores import InMemoryVectorStore
from scipy.stats import pearsonr, spearmanr
from sentence_transformers import SentenceTransformer

import assin_sts
from assin_sts.corpora.datasets import load_dataset


def main(model: str | None = None) -> None:
    scorer = assin_sts.load(model)
    for name in ("assin1", "assin2"):
        test = load_dataset(name).splits["test"]
        firsts, seconds = map(list, zip(*test, strict=True))
        cosines = np.vecdot(scorer.encode(firsts), scorer.encode(seconds))
        for way, scores in (
            ("the cosine of encode", cosines),
            ("score", assin_sts.score(firsts, seconds, model=scorer)),
        ):
            pearson, spearman = pearsonr(scores, test.labels)[0], spearmanr(scores, test.labels)[0]
            print(f"{name}, by {way}: Pearson {pearson:.4f}, Spearman {spearman:.4f}")

    task = mteb.get_task("Assin2STS")
    columns = {"sentence1": firsts, "sentence2": seconds, "score": test.labels.tolist()}
    task.dataset, task.data_loaded = (
        datasets.DatasetDict(test=datasets.Dataset.from_dict(columns)),
        True,
    )
    result = mteb.evaluate(scorer, task, cache=None, co2_tracker=False, show_progress_bar=False)
    print(f"assin2, by MTEB {mteb.__version__}: Spearman {result.task_results[0].get_score():.4f}")

    store = InMemoryVectorStore.from_texts(seconds[:200], scorer)
    nearest = seconds[int((scorer.encode(seconds[:200]) @ scorer.encode(firsts[0])).argmax())]
    print(
        "LangChain finds the nearest text:",
        store.similarity_search(firsts[0], 1)[0].page_content == nearest,
    )

    with TemporaryDirectory() as parent:
        scorer.export(folder := Path(parent, "encoder"))
        theirs = SentenceTransformer(str(folder), device="cpu").encode(firsts[:200])
    same = np.vecdot(theirs, scorer.encode(firsts[:200]))
    print(
        "Cosine of the exported vectors with encode's: median "
        f"{np.median(same):.6f}, lowest {same.min():.6f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:2])
