"""The public surface as plain data, in the form of tests/fixtures/surface.json."""

import inspect
from operator import attrgetter

import click

import assin_sts
from assin_sts.cli import main
from assin_sts.features import FeatureGroup
from assin_sts.web import schemas

SCORER_METHODS = [
    "encode",
    "export",
    "similarity",
    "similarity_pairwise",
    "embed_documents",
    "embed_query",
]
GROUP_METHODS = ["fit", "transform", "state", "restore", "known_words", "differences"]


def commands(command=main, path="assin-sts"):
    """For each command, its options by flag and its arguments by position."""
    found = {path: {}}
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        about = parameter.to_info_dict()
        is_argument = parameter in arguments
        flags = (
            [f"argument {arguments.index(parameter) + 1}"]
            if is_argument
            else about["opts"] + about["secondary_opts"]
        )
        for flag in flags:
            default = (
                about["default"][0] if isinstance(about["default"], list) else about["default"]
            )
            found[path][flag] = {
                "required": about["required"],
                "values": 0 if about.get("is_flag") else about["nargs"],
                "repeatable": about["multiple"],
                "default": default if isinstance(default, str | int | float) else None,
                "choices": list(about["type"].get("choices", [])),
            }
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def signatures():
    """For each function, each parameter's name, kind and default."""
    names = [
        "load",
        "score",
        "explain",
        "match",
        "dedupe",
        "train",
        "PairFeatures",
        "evaluate",
        "ablate",
        "compare",
    ]
    names += [
        "search",
        "Matcher",
        *(f"Matcher.{name}" for name in ("fit", "match", "save", "load")),
    ]
    names += [f"Scorer.{name}" for name in SCORER_METHODS]
    functions = {name: attrgetter(name)(assin_sts) for name in names}
    functions |= {f"FeatureGroup.{name}": getattr(FeatureGroup, name) for name in GROUP_METHODS}
    return {
        name: [
            [p.name, p.kind.name, repr(p.default)]
            for p in inspect.signature(function).parameters.values()
        ]
        for name, function in functions.items()
    }


def routes():
    """The keys of each route's body, and which of them are required."""
    bodies = {"/score": schemas.Pair, "/score with pairs": schemas.Batch, "/match": schemas.Tables}
    return {
        route: {name: field.is_required() for name, field in body.model_fields.items()}
        for route, body in bodies.items()
    }
