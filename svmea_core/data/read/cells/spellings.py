"""The spellings that one label may have."""

import re

from svmea_core.data.names import name_key
from svmea_core.data.read.cells.blanks import is_no_result

_YES = (
    "1 true yes y ja oui si sí sì sim tak ano da да так evet kyllä igen ναι 是 はい 예 "
    "wahr vrai verdadero vero waar checked ticked"
)
_NO = (
    "0 false no n nein nee nej nei non não nao nie ne nu нет ні hayır ei nem όχι οχι "
    "否 いいえ 아니오 falsch faux falso onwaar unchecked unticked"
)
ANSWERS = dict.fromkeys(_YES.split(), "yes") | dict.fromkeys(_NO.split(), "no")
TICKS = {"x", "×", "✓", "✔", "✔️", "☑", "☒", "✅", "√"}
ANSWERS |= dict.fromkeys(TICKS - {"x", "×"}, "yes") | {"☐": "no", "1.0": "yes", "0.0": "no"}
_SHORT_FORMS = (
    {"m": "male", "f": "female"},
    {"pos": "positive", "neg": "negative", "+": "positive", "-": "negative"},
    {"t": "yes", "f": "no"},
)


def label_keys(labels: list[str]) -> list[str]:
    """A key for each of one column's labels, which its other spellings share."""
    keys = [name_key(label) for label in labels]
    distinct = set(keys) - {""}
    if len(distinct) == 1 and re.fullmatch(r"(\w)\1", min(distinct)):  # the genotypes AA, Aa and aa
        return labels
    forms = _forms(distinct) if len(distinct) < 30 else {}
    return [forms.get(key, key) for key in keys]


def _forms(keys: set[str]) -> dict[str, str]:
    """Short forms and translations count only in a column that holds nothing else."""
    keys = {
        key for key in keys if key == "-" or not (is_no_result(key) or re.fullmatch("9+|88+", key))
    }
    words = {key: ANSWERS[key] for key in keys if key in ANSWERS}
    initials = {word[0]: answer for word, answer in sorted(words.items()) if word.isalpha()}
    for forms in (initials | words, *_SHORT_FORMS[:2], _SHORT_FORMS[2] | words):
        if keys <= {*forms, *forms.values()}:
            return forms
    return {}
