"""The matcher's weights in the package. `recipes/matcher` fits all of them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from safetensors.numpy import load_file

from assin_sts.data import FOLDER
from assin_sts.matching.model.network import ListNetwork
from assin_sts.runtime.weights import under

SHIPPED = FOLDER / "matcher"
NETWORKS = "networks.safetensors"
MANIFEST = "matcher.json"
VERSION = 3
Coefficients = dict[str, float]  # by the name of the input


def mode_name(name: str, is_one_table: bool) -> str:
    return f"{name}.{'dedupe' if is_one_table else 'match'}"


@dataclass(frozen=True, eq=False)
class Shipped:
    first_pass: ListNetwork  # reads the pair features alone, to find the seed matches of a table
    second_pass: ListNetwork  # also reads what those matches say about the table
    coefficients: dict[str, Coefficients]  # of the linear models, such as "words.dedupe"

    def linear(self, name: str, is_one_table: bool) -> Coefficients:
        return self.coefficients[mode_name(name, is_one_table)]


@cache
def load_shipped(rebuilt: str = "") -> Shipped:
    """`rebuilt` names a folder that the recipe wrote, in place of the package's."""
    folder = Path(rebuilt) if rebuilt else SHIPPED
    arrays = load_file(folder / NETWORKS)
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    networks = {
        name: ListNetwork(inputs, under(name, arrays))
        for name, inputs in manifest["inputs"].items()
    }
    return Shipped(**networks, coefficients=manifest["coefficients"])
