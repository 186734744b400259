"""Means and paired differences with Student's t confidence intervals, and medians.

The sample is the repeats. Runs within one repeat share a seed and are not independent, so where a group has several,
they are averaged first.
"""
from typing import Any, Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtrit

from .files import ResultsError, check_known


def _listed(runs: pd.DataFrame, columns: str | Sequence[str]) -> list[str]:
    names = [columns] if isinstance(columns, str) else list(columns)
    for name in names:
        check_known(name, runs.columns, "column")
    return names


def _groups(table: pd.DataFrame, by: list[str]) -> Any:
    return table.groupby(by or (lambda _: 0), observed=True)


def _estimate(runs: pd.DataFrame, column: str, by: list[str], confidence: float) -> pd.DataFrame:
    sample = _groups(runs, [*by, "repeat"])[column].mean().reset_index()
    table = _groups(sample, by)[column].agg(n="count", mean="mean", std="std")
    half = stdtrit(table["n"] - 1, (1 + confidence) / 2) * table["std"] / table["n"] ** 0.5
    table = table.assign(low=table["mean"] - half, high=table["mean"] + half).reset_index(drop=not by)
    return table.sort_values(by).reset_index(drop=True) if by else table


def means(runs: pd.DataFrame, metrics: str | Sequence[str], by: str | Sequence[str] = (),
          confidence: float = 0.95) -> pd.DataFrame:
    """A row for each group and metric: `n` repeats with a value, `mean`, `std`, and the interval `low` to `high`.

    With one repeat there is no interval.
    """
    groups = _listed(runs, by)
    tables = [_estimate(runs, name, groups, confidence).assign(metric=name) for name in _listed(runs, metrics)]
    return pd.concat(tables, ignore_index=True)[[*groups, "metric", "n", "mean", "std", "low", "high"]]


def _median_bound(sample: pd.Series, confidence: float, end: int) -> float:
    """The order statistic that bounds the median, from the low (1) or the high (-1) end."""
    values = np.sort(sample.dropna().to_numpy())[::end]
    outside = int(np.sum(bdtr(np.arange(len(values)), len(values), 0.5) <= (1 - confidence) / 2))
    return float(values[outside - 1]) if outside else np.nan


def medians(runs: pd.DataFrame, metrics: str | Sequence[str], by: str | Sequence[str] = (),
            confidence: float = 0.95) -> pd.DataFrame:
    """Like `means`, with `median`, for results with outliers, such as wall-clock times.

    The interval assumes no distribution, and at 95 % takes six repeats or more.
    """
    groups = _listed(runs, by)
    tables = []
    for name in _listed(runs, metrics):
        sample = _groups(runs, [*groups, "repeat"])[name].median().reset_index()
        table = _groups(sample, groups)[name].agg(n="count", median="median",
                                                  low=lambda own: _median_bound(own, confidence, 1),
                                                  high=lambda own: _median_bound(own, confidence, -1))
        tables.append(table.sort_index().reset_index(drop=not groups).assign(metric=name))
    return pd.concat(tables, ignore_index=True)[[*groups, "metric", "n", "median", "low", "high"]]


def paired_differences(runs: pd.DataFrame, metrics: str | Sequence[str], axis: str, baseline: Any,
                       others: Sequence[str] = (), by: Sequence[str] | None = None,
                       confidence: float = 0.95) -> pd.DataFrame:
    """`means` of each run less its partner: the run with `baseline` on `axis`, the same `others` and the same repeat.

    Groups are the values of `axis` and of `by`, which is all of `others` by default. `baseline` is the partners' mean,
    and `relative` is `mean` over it. A run without a partner is left out.
    """
    keys = [*_listed(runs, others), "repeat"]
    is_baseline = runs[_listed(runs, axis)[0]] == baseline
    if not is_baseline.any():
        raise ResultsError(f"no run has {axis} = {baseline!r}; choose from {list(runs[axis].unique())}")
    if runs.duplicated([*keys, axis]).any():
        raise ResultsError("a run has several partners; name every other axis in 'others'")
    groups = [*(keys[:-1] if by is None else _listed(runs, by)), axis]
    tables = []
    for name in _listed(runs, metrics):
        partners = runs.loc[is_baseline, [*keys, name]].rename(columns={name: "_partner"})
        pairs = runs.loc[~is_baseline, [*keys, axis, name]].merge(partners, on=keys).dropna(subset=[name, "_partner"])
        table = means(pairs.assign(**{name: pairs[name] - pairs["_partner"]}), name, groups, confidence)
        reference = _estimate(pairs, "_partner", groups, confidence)["mean"]
        tables.append(table.assign(baseline=reference, relative=table["mean"] / reference.where(reference != 0)))
    return pd.concat(tables, ignore_index=True)
