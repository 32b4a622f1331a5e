"""Work in forks gives what one process gives. A test runner has threads, so each is a program."""

import os
import subprocess
import sys

import pytest

from tests.builders import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="nothing forks"
)
START = "import os, signal, threading; from assin_sts.runtime.cores import in_processes\n"
START += "here = os.getpid()\n"


def run(program, **environment):
    return subprocess.run(
        [sys.executable, "-c", START + program],
        capture_output=True,
        text=True,
        cwd=ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "2"} | environment,
    )


def test_results_come_in_order_from_other_processes():
    done = run("print(list(in_processes(lambda n: (n, os.getpid() != here), range(5))))")
    assert done.stdout.strip() == str([(n, True) for n in range(5)])


def test_the_tasks_of_a_killed_fork_are_done_here():
    done = run("""
def work(n):
    if n == 2 and os.getpid() != here:
        os.kill(os.getpid(), signal.SIGKILL)
    return n * n
print(list(in_processes(work, range(6))))""")
    assert (done.stdout.strip(), done.stderr) == ("[0, 1, 4, 9, 16, 25]", "")


def test_an_error_is_raised_once_and_leaves_no_process():
    done = run("""
try:
    list(in_processes(lambda n: 1 / n, range(4)))
except ZeroDivisionError:
    os.wait()""")
    assert done.stderr.count("ZeroDivisionError") == 1
    assert "No child processes" in done.stderr


def test_a_program_with_threads_does_not_fork():
    done = run("""
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(set(in_processes(lambda n: os.getpid() == here, range(4))))""")
    assert done.stdout.strip() == "{True}"


def test_a_program_that_ignores_its_children_does_not_fork():
    done = run("""
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
print(set(in_processes(lambda n: os.getpid() == here, range(4))))""")
    assert (done.stdout.strip(), done.stderr) == ("{True}", "")


def test_a_large_match_is_the_same_in_forks():
    program = """
import random, sys, assin_sts.features.records.records as records
from pathlib import Path
from assin_sts.corpora.datasets import load_dataset
from assin_sts.matching import matcher, preparing
from assin_sts.matching.candidates import views
from assin_sts.tables import Table, delimited
from assin_sts.workflows import match, outputs
matcher._ALL_PAIRS = matcher._SAMPLE_PAIRS = 2000
matcher._FEW_ROWS = preparing.LARGE = 0
if os.environ["OMP_NUM_THREADS"] != "1":
    records._CHUNK = delimited.CHUNK = views._PART = matcher._BATCH = 150
draw = random.Random(0)
words = sorted(set(" ".join(load_dataset("sample").everything().texts).split()))
rights = [" ".join(draw.sample(words, 3)) for _ in range(600)]
lefts = [text[:2] + text[3:] for text in rights] + [""]
tables = [Table(["text"], [[t] for t in side], Path("t"), [1] * 601) for side in (lefts, rights)]
os.register_at_fork(before=lambda: print("fork", file=sys.stderr))
result = match.match(*tables, match.MatchOptions())
delimited.write_stream(outputs.match_output(result.outcome, ""), sys.stdout)"""
    alone, shared = (run(program, OMP_NUM_THREADS=limit) for limit in "12")
    assert (alone.stderr.count("fork"), shared.stderr.count("fork")) == (0, 6)
    assert alone.stdout == shared.stdout
    assert alone.stdout.count(",match,") > 500
