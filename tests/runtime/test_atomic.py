import pytest

from assin_sts.errors import AssinError
from assin_sts.runtime.atomic import staged


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(OSError, match=r"out\.csv"), staged(target) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_folder_never_replaces_one_with_files(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "mine").write_text("kept")
    with pytest.raises(AssinError, match="new-1"), staged(tmp_path / "model") as draft:
        draft.mkdir()
    assert (tmp_path / "model" / "mine").read_text() == "kept"
