"""A scorer in MTEB, in LangChain and, once exported, in sentence-transformers. Each is set beside `encode`.

Usage: python -m benchmarks.other_tools [MODEL]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import mteb
import numpy as np
from langchain_core.vectorstores import InMemoryVectorStore
from scipy.stats import spearmanr
from sentence_transformers import SentenceTransformer

import assin_sts
from assin_sts.corpora.datasets import load_dataset


def main(model: str | None = None) -> None:
    scorer, test = assin_sts.load(model), load_dataset("assin2").splits["test"]
    firsts, seconds = map(list, zip(*test, strict=True))
    cosines = np.vecdot(scorer.encode(firsts), scorer.encode(seconds))
    print(f"Spearman on assin2, by the cosine of encode: {spearmanr(cosines, test.labels)[0]:.4f}")

    task = mteb.get_task("Assin2STS")
    columns = {"sentence1": firsts, "sentence2": seconds, "score": test.labels.tolist()}
    task.dataset, task.data_loaded = datasets.DatasetDict(test=datasets.Dataset.from_dict(columns)), True
    result = mteb.evaluate(scorer, task, cache=None, co2_tracker=False, show_progress_bar=False)
    print(f"By MTEB {mteb.__version__}: {result.task_results[0].get_score():.4f}")
    print(f"By score: {spearmanr(assin_sts.score(firsts, seconds, model=scorer), test.labels)[0]:.4f}")

    store = InMemoryVectorStore.from_texts(seconds[:200], scorer)
    nearest = seconds[int((scorer.encode(seconds[:200]) @ scorer.encode(firsts[0])).argmax())]
    print("LangChain finds the nearest text:", store.similarity_search(firsts[0], 1)[0].page_content == nearest)

    with TemporaryDirectory() as parent:
        scorer.export(folder := Path(parent, "encoder"))
        theirs = SentenceTransformer(str(folder), device="cpu").encode(firsts[:200])
    same = np.vecdot(theirs, scorer.encode(firsts[:200]))
    print(f"Cosine of the exported vectors with encode's: median {np.median(same):.6f}, lowest {same.min():.6f}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
