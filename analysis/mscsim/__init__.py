"""Load, compare and plot the results of mscsim."""
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .results import ResultsError, Run, Sweep, load, load_run, load_sweep
    from .stats import means, medians, paired_differences

__all__ = ["ResultsError", "Run", "Sweep", "load", "load_run", "load_sweep", "means", "medians", "paired_differences"]


def __getattr__(name: str) -> Any:
    # On demand, so that mscsim.live starts quickly and works without pandas.
    if name not in __all__:
        raise AttributeError(f"module 'mscsim' has no attribute {name!r}")
    module = ".stats" if name in ("means", "medians", "paired_differences") else ".results"
    return getattr(import_module(module, __name__), name)
