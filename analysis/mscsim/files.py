"""Reads the CSV and JSON files that mscsim writes."""
import difflib
import json
from pathlib import Path
from typing import Any, Iterable

import pandas as pd

FORMAT_VERSION = 1


class ResultsError(ValueError):
    """The folder, or what is asked of it, is at fault. The message gives the cause and the cure."""


def check_known(name: str, known: Iterable[str], what: str) -> None:
    choices = list(known)
    if name in choices:
        return
    close = difflib.get_close_matches(name, choices, 1)
    cure = f"did you mean '{close[0]}'?" if close else "choose from: " + (", ".join(choices) or "none")
    raise ResultsError(f"unknown {what} '{name}'; {cure}")


def read_json(path: Path, keys: Iterable[str]) -> dict[str, Any]:
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ResultsError(f"{path}: cannot read it ({error}); give the --out folder of a run or a sweep") from None
    if not isinstance(document, dict) or document.get("version") != FORMAT_VERSION:
        raise ResultsError(f"{path}: this is not of version {FORMAT_VERSION}; upgrade mscsim")
    for key in keys:
        if key not in document:
            raise ResultsError(f"{path}: '{key}' is missing; make the results again")
    return document


def read_table(path: Path, text: Iterable[str] = (), numbers: Iterable[str] = ()) -> pd.DataFrame:
    """The columns in `text` stay text, even "NA" or "007", and lose the apostrophe that guards against formulas."""
    text, numbers = list(text), list(numbers)
    try:
        names = [name.removeprefix("'") for name in pd.read_csv(path, nrows=0).columns]
        types = dict.fromkeys(text, "str") | dict.fromkeys(numbers, "float")
        for name in types:
            if name not in names:
                raise ValueError(f"it has no column '{name}'")
        table = pd.read_csv(path, header=0, names=names, dtype=types, keep_default_na=False, low_memory=False,
                            na_values={name: ["", "nan"] for name in names if name not in text})
    except (OSError, ValueError) as error:
        raise ResultsError(f"{path}: cannot read it ({error}); make the results again") from None
    for name in text:
        cells = table[name].fillna("")
        table[name] = cells.map({cell: cell.removeprefix("'") for cell in cells.unique()}).astype(object)
    return table
