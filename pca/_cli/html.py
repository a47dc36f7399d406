"""The report as a self-contained HTML page."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.resources import files
from io import BytesIO

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

import pca.plot as plot
from pca._analysis.outliers import rank_outliers
from pca._cli import summary
from pca._cli.analysis import Analysis
from pca._cli.plot_data import MAX_ARROWS, serialize_plot_data
from pca._cli.thumbnails import create_data_url, render_thumbnails
from pca._core.formatting import sanitize_text
from pca.plot._axes import sample_rows
from pca.plot._spectrum import draw_errors

_FIGURE_WIDTH = 4.8  # inches: narrow enough that the text is legible on a phone
_RECONSTRUCTIONS_PER_FIGURE = 5
_MAX_FACES = 200
# Text is left to the browser, which has fonts for every script.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "pca", "font.family": "sans-serif"}


@dataclass(frozen=True)
class SvgFigure:
    caption: str
    #: An image. If report.js draws the figure, it is shown only without JavaScript.
    data_url: str = ""
    #: The element that report.js draws in.
    plot_id: str = ""


@dataclass(frozen=True)
class Section:
    heading: str
    figures: list[SvgFigure]
    tables: Sequence[summary.Table] = ()
    #: For each row of the table, the data URLs of its actual and its expected image.
    thumbnails: Sequence[Sequence[str]] = ()


def render_html(analysis: Analysis) -> str:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        sections = [section for build in _SECTION_BUILDERS if (section := build(analysis))]
    sections.append(Section("Certificate", [], [summary.tabulate_certificate(analysis)]))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pca._cli", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    script = files("pca._cli").joinpath("report.js").read_text("utf-8")
    return templates.get_template("report.html").render(
        title=sanitize_text(analysis.title),
        size=summary.format_shape(analysis),
        notes=summary.collect_notes(analysis),
        guarantee=summary.describe_guarantee(analysis),
        ok=analysis.certificate.ok,
        sections=sections,
        plot_data=serialize_plot_data(analysis),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _plot_errors(analysis: Analysis) -> Section:
    draw_ratios = partial(plot.variance, analysis.full_model, analysis.estimate)
    errors = partial(draw_errors, analysis.full_model, analysis.measured_errors)
    figures = [
        _render_svg(draw_ratios, 3.4, "Single and cumulative explained variance ratios."),
        _render_svg(errors, 3.4, "The measured errors, and the curve that theory predicts."),
    ]
    return Section("How many components?", figures, [summary.tabulate_errors(analysis)])


def _plot_images(analysis: Analysis) -> Section | None:
    model, X, shape = analysis.full_model, analysis.complete_data, analysis.dataset.image_shape
    if not shape:
        return None
    figures = []
    for start in range(0, len(analysis.ks), _RECONSTRUCTIONS_PER_FIGURE):
        ks = analysis.ks[start : start + _RECONSTRUCTIONS_PER_FIGURE]
        draw = partial(plot.reconstructions, model, X, ks, shape=shape)
        figures.append(_render_svg(draw, 3.0, "Two rows, reconstructed from k components."))
    components = partial(plot.components, model, shape=shape)
    caption = "The first components: red adds to a pixel, and blue takes from it."
    return Section("Images", [*figures, _render_svg(components, 3.0, caption)])


def _plot_shapes(analysis: Analysis) -> Section | None:
    X, outline = analysis.complete_data, analysis.dataset.outline
    if not outline:
        return None
    faces = partial(plot.faces, X[:_MAX_FACES], outline=outline)
    modes = partial(plot.modes, analysis.full_model, outline=outline)
    figures = [
        _render_svg(faces, 4.4, f"{min(len(X), _MAX_FACES)} faces, overlaid."),
        _render_svg(modes, 4.4, "The mean face, moved ±3 standard deviations on a component."),
    ]
    return Section("Shapes", figures)


def _plot_scores(analysis: Analysis) -> Section | None:
    model, dataset = analysis.plotted_model, analysis.dataset
    tables = [summary.tabulate_loadings(analysis)] if analysis.is_table else []
    tables += summary.tabulate_supplementary(analysis)
    if model.n_components < 2:
        return Section("Loadings", [], tables)
    rows = sample_rows(dataset.data.shape[0])
    X, labels = (
        analysis.complete_data[rows],
        None if dataset.labels is None else dataset.labels[rows],
    )
    caption = "The rows' scores"
    caption += f", coloured by {sanitize_text(dataset.label_name)}." if dataset.label_name else "."
    fallback = _render_svg(partial(plot.scores, model, X, labels), 4.4, caption).data_url
    if not analysis.is_table:
        return Section("Scores", [SvgFigure(caption, fallback, "score-plot")], tables)
    caption += " A row moves along an arrow as that feature grows."
    note = f" Only the {MAX_ARROWS} longest arrows are drawn." * (model.n_features > MAX_ARROWS)
    circle_caption = (
        "Each feature's correlation with the two components. Near the circle, they explain it."
        + " Dashed arrows are supplementary columns." * bool(analysis.supplementary)
    )
    figures = [
        SvgFigure(caption + note, fallback, "score-plot"),
        SvgFigure(circle_caption + note, plot_id="correlation-plot"),
    ]
    return Section("Scores and loadings", figures, tables)


def _plot_outliers(analysis: Analysis) -> Section | None:
    if (outliers := analysis.outliers) is None:
        return None
    caption = (
        "Rows to the right are extreme but fit the pattern. Rows high up break it. "
        "The dashed lines are the control limits."
    )
    figure = SvgFigure(caption, plot_id="outlier-plot")
    rows = rank_outliers(outliers, 0 if analysis.is_table else summary.MAX_OUTLIER_ROWS)
    thumbnails = [render_thumbnails(analysis, index) for index in rows]
    return Section(
        "Outliers", [figure], [summary.tabulate_outliers(analysis, outliers)], thumbnails
    )


_SECTION_BUILDERS = _plot_errors, _plot_images, _plot_shapes, _plot_scores, _plot_outliers


def _render_svg(draw: Callable[..., object], height: float, caption: str) -> SvgFigure:
    figure = Figure((_FIGURE_WIDTH, height), layout="constrained")
    draw(ax=figure.add_subplot())
    svg = BytesIO()
    metadata = {"Date": None, "Creator": None}
    figure.savefig(svg, format="svg", dpi=150, metadata=metadata, transparent=True)
    return SvgFigure(caption, create_data_url("svg+xml", svg.getvalue()))
