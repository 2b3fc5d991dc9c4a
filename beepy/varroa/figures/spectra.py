"""Figures along the spectrum: the classes, and how bands were selected."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube, labelled_spectra
from beepy.errors import InputError
from beepy.language import counted
from beepy.varroa.band_matching import match_bands
from beepy.varroa.bands import resolve_bands
from beepy.varroa.calibration_inputs import CubeLike, LabelsLike, labelled_cubes, with_shared_bands
from beepy.varroa.figures import layout
from beepy.varroa.selectors.selection import BandSelection

_PER_CLASS = 2000
_MARKED = 12
_MARK = {"color": layout.CHOSEN, "size": 10}


def class_spectra(
    cubes: CubeLike | Sequence[CubeLike], labels: LabelsLike | Sequence[LabelsLike]
) -> go.Figure:
    """Plot each labelled class's median spectrum, and shade its middle 80%.

    Args:
        cubes: One cube or a list, as for ``calibrate``.
        labels: The labels of each cube.

    Returns:
        A Plotly figure.
    """
    examples = labelled_cubes(cubes, labels)
    first = with_shared_bands([cube for cube, _ in examples])
    bands = resolve_bands(first)
    views = [LabelledCube(match_bands(cube, bands, first.shape[2]), at) for cube, at in examples]
    spectra, classes = labelled_spectra(views, per_class=_PER_CLASS)
    places, across = layout.band_axis(bands)
    up = "Value" if first.units == "unknown" else first.units.capitalize()
    figure = layout.chart("Class spectra", across, up, simulated=first.simulated)
    for label in map(Label, np.unique(classes)):
        low, median, high = np.percentile(spectra[classes == label], [10, 50, 90], axis=0)
        name, colour = label.name.capitalize(), layout.CLASS_COLOURS[label]
        figure.add_scatter(
            x=np.concatenate([places, places[::-1]]),
            y=np.concatenate([low, high[::-1]]),
            mode="none",
            fill="toself",
            fillcolor=colour,
            opacity=0.2,
            legendgroup=name,
            showlegend=False,
            hoverinfo="skip",
        )
        figure.add_scatter(x=places, y=median, name=name, legendgroup=name, line_color=colour)
    return figure


def band_correlation(selection: BandSelection) -> go.Figure:
    """Plot each band's absolute correlation with mite-or-rival, and mark the first chosen.

    Args:
        selection: A result of ``select_bands``.

    Returns:
        A Plotly figure.
    """
    places, across = layout.band_axis(selection.candidates)
    strength = np.abs(selection.correlations)
    title = f"Correlation by band: mites against {selection.against}"
    figure = layout.chart(title, across, "Absolute correlation", simulated=selection.simulated)
    # A break in the line wherever bands were excluded.
    gaps = np.flatnonzero(np.diff(selection.candidates.numbers) > 1) + 1
    line = (np.insert(values.astype(float), gaps, np.nan) for values in (places, strength))
    figure.add_scatter(x=next(line), y=next(line), mode="lines", name="Candidates")
    chosen = np.searchsorted(selection.candidates.numbers, selection.numbers[:_MARKED])
    return figure.add_scatter(
        x=places[chosen],
        y=strength[chosen],
        text=[str(rank + 1) for rank in range(len(chosen))],
        textposition="top center",
        mode="markers+text",
        marker=_MARK,
        name="Chosen, in order",
    )


def r2_curve(selection: BandSelection) -> go.Figure:
    """Plot R2 as the chosen bands are added.

    Args:
        selection: A result of ``select_bands``.

    Returns:
        A Plotly figure.
    """
    title = f"R² by number of bands: mites against {selection.against}"
    figure = layout.chart(title, "Bands", "R²", simulated=selection.simulated)
    figure.add_scatter(
        x=np.arange(len(selection.r2)) + 1,
        y=selection.r2,
        text=str(selection.bands).split(","),
        mode="lines+markers",
        hovertemplate="%{y:.3f} after adding %{text}<extra></extra>",
    )
    return figure.update_xaxes(dtick=1 if len(selection.r2) <= 20 else 5)


def covproc_rounds(selection: BandSelection) -> go.Figure:
    """Show the bands of each COVPROC round, early ones light, above the round's criterion.

    Args:
        selection: A result of ``select_bands``.

    Returns:
        A Plotly figure.

    Raises:
        InputError: For a selection by another selector.
    """
    if not selection.rounds:
        raise InputError(f"This figure needs a selection by covproc, not {selection.method}.")
    places, across = layout.band_axis(selection.candidates)
    figure = make_subplots(2, 1, vertical_spacing=0.16)
    for index, round_ in enumerate(selection.rounds):
        name, colour = f"Round {index + 1}", layout.PALETTE[index % len(layout.PALETTE)]
        kept = len(round_.numbers)
        figure.add_scatter(
            x=places[np.searchsorted(selection.candidates.numbers, round_.numbers)],
            y=[index + 1] * kept,
            mode="markers",
            marker={"color": colour, "size": 9, "opacity": np.linspace(1, 0.35, kept)[::-1]},
            name=name,
            legendgroup=name,
            showlegend=False,
            row=1,
            col=1,
        )
        figure.add_scatter(
            x=np.arange(len(round_.curve)) + 1,
            y=np.divide(round_.curve, max(round_.curve)),
            mode="lines+markers",
            line_color=colour,
            marker_size=9 * (np.arange(len(round_.curve)) == kept - 1),
            name=f"{name}: {counted(kept, 'band')}",
            legendgroup=name,
            row=2,
            col=1,
        )
    figure.update_layout(
        xaxis_title=across,
        yaxis={"title": "Round", "dtick": 1, "autorange": "reversed"},
        xaxis2_title="Bands added",
        yaxis2_title="Criterion / its peak",
        height=620,
    )
    return layout.titled(figure, "COVPROC rounds", selection.simulated)
