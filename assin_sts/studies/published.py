"""The two papers' figures."""

DATASETS = ("assin2", "assin1", "assin1-pt", "assin1-br", "assin1+2")
# de Souza et al. (2020): Pearson and MSE in hundredths, basic and then with features, for each data
# set in turn.
_RESULTS = {
    "assin": ("67 64 70 65", "62 59 62 61", "64 75 64 76", "61 49 61 50", "66 64 66 64"),
    "nlpl63": ("69 70 72 65", "62 58 66 56", "62 72 66 64", "63 47 64 46", "68 62 70 60"),
    "nilc": ("68 73 68 60", "61 62 64 57", "62 75 65 66", "62 51 64 45", "65 70 67 63"),
}
VECTORS = tuple(_RESULTS)
RESULTS = {
    (dataset, vectors, with_features): [
        int(figure) / 100 for figure in row.split()[2 * with_features :][:2]
    ]
    for vectors, rows in _RESULTS.items()
    for dataset, row in zip(DATASETS, rows, strict=True)
    for with_features in (False, True)
}
# Nodes and edges of the token graph.
GRAPHS = {
    "assin2": {"train": (2342, 8787), "test": (1967, 7090), "both": (2542, 10327)},
    "assin1-pt": {"train": (11075, 45218), "test": (9282, 35075), "both": (15249, 70965)},
    "assin1-br": {"train": (10058, 40039), "test": (8675, 33441), "both": (13757, 63710)},
    "assin1": {"both": (22389, 120453)},
    "assin1+2": {"both": (23673, 129143)},
}
# Cadamuro and Gruppo (2023), on SICK with the Minkowski distance.
SICK = {
    "validation_accuracy": 0.866,
    "validation_loss": 0.125,
    "false_match_rate": 0.121,
    "clear_false_match_rate": 0.04,
}
