"""How the page's reader is addressed: in the page's language, with the page's names for options and
files.
"""

from collections.abc import Mapping

from assin_sts.messages import Option, Wording, sentences

_OPTIONS = {
    "compare": "option_columns",
    "left_columns": "option_columns",
    "right_columns": "option_columns",
    "columns": "option_columns",
    "require_equal": "option_require_equal",
    "sheet": "option_sheet",
    "right_sheet": "option_sheet",
    "decimal": "option_decimal",
    "date_order": "option_date_order",
    "encoding": "option_encoding",
    "separator": "option_separator",
    "header": "option_header",
    "no_header": "option_header",
    "settle": "option_settle",
    "one_to_one": "option_one_to_one",
    "truth": "option_truth",
    "audit": "option_audit",
    "exact": "option_exact",
    "min_precision": "option_min_precision",
}


def page_wording(language: str, file_names: Mapping[str, str]) -> Wording:
    words = sentences(language)

    def option(option: Option) -> str:
        return words[_OPTIONS.get(option.name, "option_other")].format(
            name=option.name.replace("_", " ")
        )

    return Wording(option, language, lambda path: file_names.get(str(path), path.name))
