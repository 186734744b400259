"""How well a cost model predicts."""
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..results import Run
from ..stats import means
from . import style
from .units import scale_for

DIMENSION_UNITS = {"unserved_records": "%", "communication": "B/s", "processing_latency": "s", "network_latency": "s",
                   "work_done": "nodes", "memory": "B", "money": "an hour", "energy": "W", "migration_pause": "s",
                   "throughput": "records/s", "latency": "s", "cpu": "work units/s"}


def predictions_of(run: Run) -> pd.DataFrame:
    """The estimator's predictions, and those of migrations' pauses."""
    moves = run.decisions.query("kind == 'migrated'").dropna(subset=["estimated_pause_s", "pause_s"])
    pauses = pd.DataFrame({"dimension": "migration_pause", "predicted": moves["estimated_pause_s"],
                           "actual": moves["pause_s"]})
    # A run measures throughput as the share of records that are not served, and cpu in nodes.
    renamed = {"throughput": "unserved_records", "cpu": "work_done"}
    estimates = run.accuracy[list(pauses)].replace({"dimension": renamed})
    return pd.concat([estimates, pauses], ignore_index=True)


def _draw_dimension(panel: Axes, dimension: str, rows: pd.DataFrame) -> None:
    drawn = [name for name in ("declared", "predicted") if name in rows]
    largest = rows[["actual", *drawn]].max().max()
    scale = scale_for(DIMENSION_UNITS.get(dimension, ""), largest)
    top = 1.05 * largest / scale.divisor if largest > 0 else 1
    panel.plot([0, top], [0, top], color=style.GREY, linewidth=0.7)
    for name in drawn:
        learned = name == "predicted"
        panel.scatter(rows["actual"] / scale.divisor, rows[name] / scale.divisor, s=12, alpha=0.6, clip_on=False,
                      color=style.COLOURS[0 if learned else 1], marker="o" if learned else "x", linewidth=0.7,
                      label="learned" if learned else "declared", rasterized=len(rows) > 2000)
    errors = rows["predicted"] - rows["actual"]
    spread = ((rows["actual"] - rows["actual"].mean()) ** 2).sum()
    varies = spread > 1e-18 * (rows["actual"] ** 2).sum()
    fit = f"R² {1 - (errors ** 2).sum() / spread:.3f}, " if varies else ""
    name = dimension.replace("_", " ")
    error = round(errors.abs().median() / scale.divisor, 9)
    panel.set_title(f"{name}, n = {len(rows)}\n{fit}median error {error:.2g} {scale.unit}", fontsize=8)
    panel.set(xlim=(0, top), ylim=(0, top), xlabel=scale.label("Actual"), ylabel=scale.label("Predicted"))
    panel.grid(False)


def accuracy_figure(predictions: pd.DataFrame) -> Figure:
    """`predicted`, and `declared` if it is there, against `actual`: a panel for each `dimension`."""
    dimensions = list(predictions.groupby("dimension", sort=False))
    with style.styled():
        figure, panels = style.grid_of_panels(len(dimensions), min(3, len(dimensions)), 2.8, 2.8)
        for panel, (dimension, rows) in zip(panels, dimensions):
            _draw_dimension(panel, dimension, rows)
        if "declared" in predictions:
            panels[0].legend(loc="upper left")
    return figure


def learning_figure(learning: pd.DataFrame) -> Figure:
    """The error of `mscsim profile`'s model against the benchmarks that it has run, by acquisition function."""
    table = means(learning, "load_error", ["acquisition", "benchmarks"])
    with style.styled():
        figure, (panel,) = style.grid_of_panels(1, 1, 4.6, 3.1)
        for index, (name, rows) in enumerate(table.groupby("acquisition")):
            colour = style.COLOURS[index % len(style.COLOURS)]
            panel.plot(rows["benchmarks"], 100 * rows["mean"], color=colour, label=name,
                       linestyle=style.DASHES[index % len(style.DASHES)])
            panel.fill_between(rows["benchmarks"], 100 * rows["low"], 100 * rows["high"], color=colour, alpha=0.2, lw=0)
        panel.set(xlabel="Benchmarks run", ylabel="Error in load (%)", ylim=(0, None))
        panel.legend(title="acquisition")
        if table["n"].max() > 1:
            figure.supxlabel(f"Means of {table['n'].max()} repeats, with 95 % confidence intervals", fontsize=7,
                             color=style.GREY)
    return figure
