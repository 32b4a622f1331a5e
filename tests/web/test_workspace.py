"""What the page's actions do to a job, without a browser."""

import io
import random

import numpy as np
import pytest

from assin_sts.messages import COMMAND_LINE
from assin_sts.web.schemas import PageAction
from assin_sts.web.workspace import Workspace
from benchmarks.generated import customer_lists

FIRMS = [
    "Serralheria Ponto Firme",
    "Doceria Mel de Abelha",
    "Vidraçaria Cristal Azul",
    "Bar do Porto",
]


def opened(folder, kind, **files):
    workspace = Workspace(folder, kind, None)
    for side, lines in files.items():
        workspace.uploads.save(
            side, f"{side}.csv", io.BytesIO("\n".join(lines).encode()), {}, adds_rows=False
        )
    workspace.run_with({})
    return workspace


def act(workspace, action, **values):
    return workspace.act(PageAction(token=workspace.token(), action=action, **values))


def groups_of(ids):
    return {frozenset(np.flatnonzero(np.array(ids) == one).tolist()) for one in ids}


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_changes_only_its_groups_and_undo_restores_the_ids(tmp_path, seed):
    names = [form for name in FIRMS for form in (name, name.upper(), f"{name} Ltda")]
    workspace, draw, past = (
        opened(tmp_path, "dedupe", left=["nome", *names]),
        random.Random(seed),
        [],
    )
    for _ in range(25):
        ids = workspace.current().result.cluster
        groups, row = groups_of(ids), draw.randrange(len(names))
        own = next(group for group in groups if row in group)
        action = draw.choice(["same", "same", "take_out", "take_out", "dissolve", "undo"])
        if action == "undo":
            if past:
                changes, before = past.pop()
                assert act(workspace, "undo", changes=changes)[0].result.cluster == before
            continue
        others = draw.sample(sorted(own), draw.randint(1, len(own)))
        new = (
            {frozenset(others), own - set(others)}
            if action == "take_out"
            else {frozenset([one]) for one in own}
        )
        if action == "same":
            others = [draw.choice([one for one in range(len(names)) if one != row])]
            own |= next(group for group in groups if others[0] in group)
            new = {own}
        review, changes = act(workspace, action, row=row, others=others)
        assert groups_of(review.result.cluster) == {
            group for group in groups if not group <= own
        } | new - {frozenset()}
        assert all(
            review.result.cluster[one] == ids[one] for one in range(len(names)) if one not in own
        )
        past.append((changes, ids))


def test_only_the_audit_is_called_measured(tmp_path):
    left, right = (
        [";".join(row) for row in [table.header, *table.rows]]
        for table in customer_lists(0, 40)[:2]
    )
    workspace = opened(tmp_path, "match", left=left, right=right)
    sample = workspace.current().audited
    for number, (row, other) in enumerate(
        zip(sample.left[:20].tolist(), sample.right[:20].tolist(), strict=True)
    ):
        figures = " ".join(workspace.current().summary(COMMAND_LINE)["figures"])
        assert ("probably at least" in figures) == (number < 10)
        act(workspace, "same" if number % 5 else "different", row=row, others=[other])
    # Wilson's interval for 16 of 20
    assert (
        "precision 80.0% (58.4% to 91.9%)"
        in workspace.current().summary(COMMAND_LINE)["figures"][-1]
    )


def test_each_file_of_answers_is_listed_and_can_be_removed(tmp_path):
    workspace = opened(tmp_path, "match", left=["nome", "XPTO"], right=["firma", *FIRMS])
    for name, partner in (("old.csv", FIRMS[0]), ("new.csv", FIRMS[1])):
        workspace.uploads.save(
            "examples", name, io.BytesIO(f"De;Para\nXPTO;{partner}\n".encode()), {}, adds_rows=False
        )
    assert workspace.run_with({}).outcome.links.right[0] == 1
    assert workspace.sources() == [
        {"name": "old.csv", "answers": 1},
        {"name": "new.csv", "answers": 1},
    ]
    workspace.forget_examples("new.csv")
    assert workspace.run_with({}).outcome.links.right[0] == 0
