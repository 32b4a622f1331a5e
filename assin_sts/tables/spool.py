"""Hold a stream of tables on disk, so that all of it is checked before any of it is used."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile

from assin_sts.tables.table import Table


@contextmanager
def spooled(chunks: Iterable[Table]) -> Iterator[tuple[Iterator[Table], int]]:
    """The same chunks again, and how many rows they have."""
    # Nameless, so what is unpickled is what was written here.
    with SpooledTemporaryFile(16 << 20) as file:
        sizes = []
        for chunk in chunks:
            file.write(pickle.dumps(chunk))
            sizes.append(len(chunk.rows))
        file.seek(0)
        yield (pickle.load(file) for _ in sizes), sum(sizes)
