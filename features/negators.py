"""Other ways to negate in Portuguese, written again with `não`."""

import re

_ENDING, _INFINITIVE = "(?:o|am?|ou|aram|ei|amos|ar)", r"(?= \w+[aeiô]r\b)"
_PATTERNS = {
    # After its noun, `algum` negates: `em momento algum`. Before its noun, it does not.
    r"\b(?:em|de|por|sob) \w{4,} alguma?\b(?! (?:tempo|dia)\b)": "não",
    rf"\b(?:nem )?sequer\b|\b(?:longe|incapaz(?:es)?) de{_INFINITIVE}": "não",
    # An action that has stopped, or that was refused.
    rf"\b(?:deix|par|cess){_ENDING} de{_INFINITIVE}": "não",
    rf"\b(?:recus|neg){_ENDING}(?:-[msn]\w+)? a{_INFINITIVE}": "não",
    r"\b(?:naum|ñ|nnc|ngm)\b|(?<!\S)n(?= [^\W\d]{2,})": "não",
    r"\bn[aã]o não\b ?": "",  # `não deixou de pagar`
}
_COMPILED = {re.compile(pattern, re.IGNORECASE): new for pattern, new in _PATTERNS.items()}
_ANY = re.compile(r"algum|sequer|naum|nnc|ngm|ñ|\bn | (?:de|a) \w+r\b")  # searched in lower case


def with_plain_negators(text: str) -> str:
    if _ANY.search(text.lower()):
        for pattern, new in _COMPILED.items():
            text = pattern.sub(new, text)
    return text
