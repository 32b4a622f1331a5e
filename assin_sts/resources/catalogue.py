"""The catalogue of resources, which ships in the package."""

import json
from dataclasses import dataclass, field
from functools import cache

from assin_sts.data import FOLDER
from assin_sts.errors import unknown_name
from assin_sts.messages import Message


@dataclass(frozen=True)
class File:
    name: str
    size: int | None = None
    sha256: str | None = None
    archive: str | None = None  # the zip that holds it, if it is not published by itself
    published: str | None = None  # its name at the source, if that is another one


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    source: str  # the address under which its files or archives are published
    folder: str  # its usual folder, under the cache's `downloads` or a folder of ASSIN_STS_DATA
    files: list[File]
    description: str = ""
    credit: str = ""
    licence: str = ""
    archives: dict[str, str] = field(default_factory=dict)  # SHA-256 by name
    older: list[str] = field(default_factory=list)  # single files in which it used to be published
    conda: str = ""  # the package of conda-forge that has its files too
    offline: str | Message = "The data set `sample` and your own labelled files need no download."

    @property
    def size(self) -> int | None:
        return sum(file.size or 0 for file in self.files) or None

    @property
    def published_names(self) -> list[str]:
        return list(
            dict.fromkeys(file.archive or file.published or file.name for file in self.files)
        )


@cache
def catalogue() -> dict[str, Entry]:
    entries = json.loads((FOLDER / "catalogue.json").read_text(encoding="utf-8"))
    return {
        name: Entry(name, **{**fields, "files": [File(**file) for file in fields["files"]]})
        for name, fields in entries.items()
    }


def entry_named(name: str) -> Entry:
    if name not in catalogue():
        raise unknown_name("unknown_resource", name, catalogue())
    return catalogue()[name]
