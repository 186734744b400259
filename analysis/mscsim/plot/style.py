"""What all figures share."""
from pathlib import Path
from typing import Any, Iterable, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

#: Okabe and Ito's palette, which survives the common kinds of colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
MARKERS = "osD^vPX*"
DASHES = ["-", "--", ":", "-."]
HATCHES = ["", "////", "....", "xxxx"]
GREY = "#666666"

SETTINGS = {
    "font.size": 9, "axes.titlesize": 9, "figure.titlesize": 10, "legend.fontsize": 8, "legend.title_fontsize": 8,
    "xtick.labelsize": 8, "ytick.labelsize": 8, "legend.frameon": False, "lines.linewidth": 1.3, "lines.markersize": 4,
    "axes.spines.top": False, "axes.spines.right": False, "axes.grid": True, "axes.grid.axis": "y",
    "axes.axisbelow": True, "axes.formatter.useoffset": False, "grid.color": "#E4E4E4", "grid.linewidth": 0.6,
    "hatch.linewidth": 0.5, "figure.constrained_layout.use": True, "savefig.dpi": 200, "agg.path.chunksize": 10000,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "text.parse_math": False,  # A dollar sign in a user's name stays one.
}


def styled() -> Any:
    """A context, or a decorator, that leaves the caller's settings alone."""
    return matplotlib.rc_context(SETTINGS)


def shown(text: object, most: int = 40) -> str:
    """A user's text, shortened. A legend would hide one that starts with an underscore."""
    words = str(text) if len(str(text)) <= most else str(text)[:most - 1] + "…"
    return " " + words if words.startswith("_") else words


def grid_of_panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def label_logarithmic(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    if high < 300 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def side_legend(panel: Axes, handles: Sequence[Any] | None = None, title: str | None = None) -> None:
    handles = panel.get_legend_handles_labels()[0] if handles is None else handles
    if handles:
        panel.legend(handles=handles, title=title, loc="upper left", bbox_to_anchor=(1, 1.05), alignment="left",
                     labelspacing=0.25)


def say_empty(panel: Axes, text: str) -> None:
    panel.text(0.5, 0.5, text, transform=panel.transAxes, ha="center", va="center", color=GREY)
    panel.set_yticks([])


def save(figure: Figure, stem: str | Path, formats: Iterable[str] = ("png", "pdf")) -> list[Path]:
    paths = [Path(f"{stem}.{kind}") for kind in formats]
    with styled(), matplotlib.rc_context({"figure.constrained_layout.use": False}):
        # Laying out takes longer than drawing, so it is done once for all formats.
        FigureCanvasAgg(figure)
        if figure.get_layout_engine():
            figure.get_layout_engine().execute(figure)
            figure.set_layout_engine(None)
        extent = figure.get_tightbbox().padded(0.1)
        for path in paths:
            figure.savefig(path, bbox_inches=extent, metadata={"CreationDate": None} if path.suffix == ".pdf" else {})
    return paths
