import csv
import io

import pytest


@pytest.fixture
def run(cli, tmp_path):
    """Run a command on tables given as lines, and give the rows that it prints."""

    def run(command, *tables, options=()):
        paths = [tmp_path / f"{number}.csv" for number in range(len(tables))]
        for path, lines in zip(paths, tables, strict=True):
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        printed = cli(command, *paths, *options).stdout
        return list(
            csv.DictReader(io.StringIO(printed), delimiter=";" if ";" in tables[0][0] else ",")
        )

    return run
