"""The notice covers every shipped file, and every required package has terms that MIT code may
need.
"""

import re
from configparser import ConfigParser
from fnmatch import fnmatch
from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.builders import ROOT

NOTICE = (ROOT / "data" / "NOTICE.txt").read_text(encoding="utf-8")


def required_packages():
    (setup := ConfigParser()).read(ROOT / "setup.cfg")
    waiting = [(line, "") for line in setup["options"]["install_requires"].splitlines() if line]
    seen = set()
    while waiting:
        line, extra = waiting.pop()
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate({"extra": extra}):
            continue
        for extra in ("", *wanted.extras):
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                waiting += [(one, extra) for one in distribution(wanted.name).requires or ()]
    return {name for name, _ in seen}


def terms_of(name):
    """The first line of a licence's text names it. The rest may list bundled libraries."""
    about = distribution(name).metadata
    classifiers = [one for one in about.get_all("Classifier", []) if one.startswith("License")]
    stated = about.get("License-Expression") or about.get("License", "").strip().partition("\n")[0]
    return " ".join([stated, *classifiers])


def test_no_required_package_is_under_the_gpl_and_the_notice_names_the_lgpl_ones():
    terms = {name: terms_of(name) for name in required_packages()}
    assert len(terms) > 50
    assert [
        name for name in terms if re.search(r"\bA?GPL|GNU (Affero )?General", terms[name])
    ] == []
    lesser = sorted(name for name in terms if re.search("LGPL|Lesser General", terms[name]))
    assert f"Under the LGPL: {', '.join(lesser)}." in NOTICE


def test_the_notice_names_every_shipped_file():
    patterns = re.findall(r"[\w*/.-]+", " ".join(re.findall(r"^\w.*", NOTICE, re.MULTILINE)))
    for path in (ROOT / "data").rglob("*"):
        name = path.relative_to(ROOT / "data").as_posix()
        if path.is_file() and path.suffix not in (".py", ".pyc", ".txt"):
            assert any(fnmatch(name, pattern) for pattern in patterns), name
