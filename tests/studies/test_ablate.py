import csv
import json
import re
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from pylatexenc.latexwalker import LatexWalker
from scipy.stats import pearsonr

from assin_sts.corpora.datasets import load_dataset
from assin_sts.studies.ablation import plan
from assin_sts.studies.result_table import ResultTable
from tests.builders import FIXTURES, TINY_ENCODER, install_group

SMALL = [
    "ablate",
    "--dataset",
    "sample",
    "--features",
    "lexical,centrality",
    "--seeds",
    "2",
    "--epochs",
    "4",
]
NOISE = """
import numpy as np
from assin_sts.features import FeatureGroup

class Noise(FeatureGroup):
    name, columns = "noise", ("noise_1", "noise_2")

    def transform(self, pairs):
        seeds = [list("".join(sorted(pair)).encode()) for pair in pairs]
        return np.array([np.random.default_rng(seed).normal(size=2) for seed in seeds])
"""


def results(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return {row["cell"]: row for row in csv.DictReader(file)}


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.02)


@pytest.fixture(scope="module")
def finished(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies") / "small"
    return folder, cli(*SMALL, "--out", folder)


def test_which_cells_there_are():
    def names(features=None, cells=(), leave_one_out=False):
        return list(
            plan(load_dataset("sample"), features, cells, 3, False, leave_one_out, epochs=None)
            .names()
            .values()
        )

    assert len(names()) == 1 + 15 + 1
    assert names("lexical") == ["basic", "lexical"]
    assert names("lexical,names", leave_one_out=True) == [
        "basic",
        "all-lexical",
        "all-names",
        "all",
    ]
    assert names(cells=["names,lexical", "numbers"]) == ["basic", "lexical+names", "numbers", "all"]


def test_the_table_follows_from_the_cells(finished):
    folder, run = finished
    table, gold = results(folder), load_dataset("sample").splits["test"].labels
    runs = [
        json.loads((folder / "cells" / f"lexical.seed{seed}.json").read_text()) for seed in (0, 1)
    ]
    assert runs[0]["test"] != runs[1]["test"]
    assert float(table["lexical"]["pearson"]) == pytest.approx(
        np.mean([pearsonr(r["test"], gold)[0] for r in runs])
    )
    assert all(
        float(r["pearson_low"]) < float(r["pearson"]) < float(r["pearson_high"])
        for r in table.values()
    )
    assert max(table.values(), key=lambda row: float(row["dev_pearson"]))["best"] == "1"
    for error in runs[0]["worst"]:
        assert error["baseline"] + sum(error["shares"].values()) == pytest.approx(
            runs[0]["test"][error["row"]], abs=1e-4
        )
    assert run.stderr.index("Expected time") < run.stderr.index("Training on")
    *others, latex = (
        run.stdout,
        *((folder / name).read_text() for name in ("results.md", "report.html", "results.tex")),
    )
    assert all("Quick mode" in text for text in others)
    assert "only the head was trained" in latex
    for text in (*others, latex):
        assert f"{float(table['lexical']['pearson']):.3f}" in text


def test_the_page_needs_nothing_else(finished):
    page = (finished[0] / "report.html").read_text()
    assert [source[:10] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == [
        "data:image"
    ] * 4
    assert "seeds:0,1" in page


def test_a_killed_study_goes_on_to_the_same_table(cli, finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with subprocess.Popen(
        [sys.executable, "-m", "assin_sts", *SMALL], stderr=subprocess.DEVNULL
    ) as process:
        wait_for(lambda: len(list(tmp_path.glob("runs/*/cells/[!.]*"))) >= 3, process)
        process.kill()
    assert "finished earlier" in cli(*SMALL).stderr
    (folder,) = (tmp_path / "runs").iterdir()
    assert results(folder) == results(finished[0])


def test_a_cluster_that_loses_a_worker_gives_the_same_table(finished, cluster, tmp_path):
    command = [
        sys.executable,
        "-m",
        "assin_sts",
        *SMALL,
        "--scheduler",
        cluster.scheduler_address,
        "--out",
        tmp_path,
    ]
    with subprocess.Popen(command) as process:
        wait_for(lambda: any(tmp_path.glob("cells/[!.]*")), process)
        next(iter(cluster.workers.values())).process.process._process.kill()
    assert process.returncode == 0
    for name, row in results(finished[0]).items():
        assert float(results(tmp_path)[name]["pearson"]) == pytest.approx(
            float(row["pearson"]), abs=1e-4
        )


@pytest.mark.parametrize(
    "change", [["--epochs", 5], ["--full"], ["--seed", 1], ["--embeddings", "nilc"]]
)
def test_changed_settings_are_never_mixed(cli, finished, change):
    before = results(finished[0])
    cli(*SMALL, *change, "--out", finished[0], fails="Cells are never mixed")
    assert results(finished[0]) == before


def test_a_folder_that_is_not_a_study_is_left_alone(cli, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    cli(*SMALL, "--out", tmp_path, fails="is not a study")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_study_that_cannot_start_leaves_nothing(cli, tmp_path):
    (tmp_path / "few.csv").write_text("text_a,text_b,label\na,b,1\nc,d,2\ne,f,3\n")
    cli(
        "ablate",
        "--dataset",
        tmp_path / "few.csv",
        "--out",
        tmp_path / "study",
        fails="needs 5 test pairs",
    )
    assert not (tmp_path / "study").exists()


def test_a_study_of_format_1_opens(cli, tmp_path):
    shutil.copytree(FIXTURES / "studies" / "1", tmp_path / "old")
    before = results(tmp_path / "old")
    options = [
        "--dataset",
        FIXTURES / "studies" / "pairs.csv",
        "--features",
        "lexical",
        "--seeds",
        2,
        "--epochs",
        3,
    ]
    assert "4 runs, 4 of them finished" in cli("ablate", *options, "--out", tmp_path / "old").stderr
    assert results(tmp_path / "old")["lexical"]["pearson"] == before["lexical"]["pearson"]


@pytest.mark.parametrize(
    "options",
    [["--full"], ["--arch", "fast", "--embeddings", "assin"], ["--full", "--arch", "encoder"]],
    ids=str,
)
def test_other_ways_and_architectures(cli, tmp_path, options):
    small = [
        "--dataset",
        "sample",
        "--features",
        "lexical",
        "--seeds",
        1,
        "--epochs",
        2,
        "--encoder",
        TINY_ENCODER,
    ]
    assert "One seed cannot tell" in cli("ablate", *small, *options, "--out", tmp_path).stdout
    assert results(tmp_path)["lexical"]["way"] == ("full" if "--full" in options else "quick")
    assert float(results(tmp_path)["lexical"]["gain"]) > 0


@pytest.mark.needs("assin2")
def test_noise_is_no_gain_and_a_real_group_is(cli, tmp_path, monkeypatch):
    install_group(tmp_path, monkeypatch, "noise", NOISE)
    cli(
        "ablate",
        "--cell",
        "noise",
        "--cell",
        "negation,overlap",
        "--seeds",
        2,
        "--epochs",
        10,
        "--out",
        tmp_path / "study",
    )
    table = results(tmp_path / "study")
    assert (table["noise"]["significant"], table["negation+overlap"]["significant"]) == (
        "no",
        "gain",
    )


def test_names_are_escaped():
    sheet = ResultTable("a_b & 5%", ["x|y"], [["<0.001"]])
    assert r"a\_b \& 5\%" in sheet.latex()
    assert r"| x\|y |" in sheet.markdown()


@pytest.mark.needs("wordnet")
def test_reproduce_sets_our_figures_beside_the_published_ones(cli, tmp_path):
    printed = cli("reproduce", "--datasets", "sample", "--epochs", 1, "--out", tmp_path).stdout
    assert re.search(r"assin +sample +-?0\.\d+ / ", printed)
    assert re.search(r"nlpl63 +sample +not at hand +not at hand", printed)


@pytest.mark.needs("assin2")
def test_reproduce_needs_some_vectors(cli, tmp_path):
    options = ["--datasets", "assin2", "--embeddings", "nilc", "--out", tmp_path]
    assert "embeddings get nilc" in cli("reproduce", *options, fails="No cell has its data").stderr
    assert json.loads((tmp_path / "cells" / "assin2.graph.json").read_text())["both"] == {
        "nodes": 2542,
        "edges": 10327,
    }


@pytest.mark.needs("assin1-br")
def test_assin_1s_graph_is_counted_without_its_dev_split(cli, tmp_path):
    cli(
        "reproduce",
        "--datasets",
        "assin1-br",
        "--embeddings",
        "nilc",
        "--out",
        tmp_path,
        fails="No cell",
    )
    assert (
        json.loads((tmp_path / "cells" / "assin1-br.graph.json").read_text())["train"]["edges"]
        == 40_039
    )


def test_output_for_a_paper(finished):
    folder, run = finished
    latex = (folder / "results.tex").read_text()
    tables = [
        node
        for node in LatexWalker(latex, tolerant_parsing=False).get_latex_nodes()[0]
        if hasattr(node, "envname")
    ]
    assert {table.envname for table in tables} == {"table"}
    assert "The row in bold is the best on the development pairs" in latex
    assert not re.search(r"--|-\{\}-|p\\_holm", latex.rpartition("\n% ")[0])
    assert all(
        part in latex
        for part in (r"\label{tab:ablation-sample-bilstm-quick-mode}", r"\textbf{", "p (Holm)")
    )
    assert "p_holm" in run.stdout
    assert (folder / "learning-curves.pdf").read_bytes().startswith(b"%PDF")
    assert (
        "all-a & $-$0.010 &" in ResultTable("t", ["a", "b", "c"], [["all-a", "-0.010", ""]]).latex()
    )


def test_single_columns():
    def names(*arguments):
        return list(plan(load_dataset("sample"), *arguments, epochs=None).names().values())[1:]

    assert names("lexical", [], 3, False, True, True) == [
        "all-jaccard",
        "all-dice",
        "all-token_cosine",
        "all",
    ]
    assert names(None, ["lexical.dice", "numbers+jaccard"], 3, False, False) == [
        "dice",
        "jaccard+numbers",
        "all",
    ]
