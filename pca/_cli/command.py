"""The `pca` command."""

import gc
import io
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

from pca._cli import summary, terminal
from pca._cli.analysis import Settings, analyze
from pca._cli.exports import write_loadings, write_scores
from pca._cli.inputs import count_missing, read_for_model, read_for_report
from pca._cli.json_report import build_json
from pca._cli.outputs import Outputs
from pca._core.formatting import format_count, sanitize_text
from pca._io.dataset import STDIN, ReadOptions
from pca._model import load

app = App(
    name="pca",
    help="Principal component analysis that can be checked.",
    version=lambda: version("proven-pca"),
    default_parameter=Parameter(negative=(), json_list=False),
    result_action="return_int_as_exit_code_else_zero",
)

_WRITING = Parameter(group="Writing")
_READING = Parameter(name="*", group="Reading", show_default=False, allow_leading_hyphen=True)


@app.command
def report(
    file: Path | None = None,
    /,
    *,
    k: Annotated[list[int] | None, Parameter(name="-k")] = None,
    variance: list[float] | None = None,
    scale: bool = False,
    supplementary: list[str] | None = None,
    alpha: float = 0.01,
    output: Annotated[Path | None, _WRITING, Parameter(name=["--output", "-o"])] = None,
    json: Annotated[bool, _WRITING] = False,
    scores: Annotated[Path | None, _WRITING] = None,
    loadings: Annotated[Path | None, _WRITING] = None,
    save_model: Annotated[Path | None, _WRITING] = None,
    no_images: Annotated[bool, _WRITING] = False,
    force: Annotated[bool, _WRITING] = False,
    model: Annotated[str | None, Parameter(show=False)] = None,
    options: Annotated[ReadOptions, _READING] = ReadOptions(),  # noqa: B008
) -> int:
    """Fit, check and describe the principal components of a file.

    Parameters
    ----------
    file
        Delimited text, a workbook, Parquet, .npy, .npz, .mat or .mtx, a directory of .asf files,
        or - for standard input. Default: bundled digits.
    k
        A number of components to report. Repeat it for several; the largest is the model's.
        Default: estimated by parallel analysis.
    variance
        Report the smallest k that reaches this explained variance ratio.
        Repeat it for several. Default: the table lists 0.8, 0.9, 0.95 and 0.99.
    scale
        Divide each column by its standard deviation. Use it when units differ.
    supplementary
        Columns to correlate with the components without fitting them, comma-separated.
    alpha
        The significance level: the fraction of clean rows that is flagged as outliers.
    output
        Where to write the page. Default: report.html, or no page with --json.
    json
        Print JSON and nothing else.
    scores
        Write the scores as CSV.
    loadings
        Write each column's weights and correlations as CSV.
    save_model
        Write the model, for pca transform and pca.load.
    no_images
        Do not draw the rows as images: they are embeddings, for example.
    force
        Replace an existing file even if it is not an earlier output of the same kind.
    """
    if model is not None:
        raise ValueError("--model is not an option: to write the model, pass --save-model FILE")
    _validate_ranges(k or [], variance or [], alpha)
    output = output or (None if json else Path("report.html"))
    outputs = Outputs(
        [file], force, page=output, scores=scores, loadings=loadings, model=save_model
    )
    settings = Settings(k or [], variance or [], scale, alpha, not no_images)
    with terminal.show_progress() as report_step:
        dataset, columns = read_for_report(file, options, supplementary or [])
        analysis = analyze(_get_title(file), dataset, columns, settings, report_step)
        report_step("Writing")
        with outputs.open_files(analysis.model) as files:
            if output:
                from pca._cli.html import render_html  # matplotlib is slow to import

                files["page"].write(render_html(analysis).encode())
            if scores:
                write_scores(analysis.model, dataset, None, files["scores"])
            if loadings:
                write_loadings(analysis, files["loadings"])

    if json:
        print(dumps(build_json(analysis), indent=2))
    else:
        terminal.print_report(analysis)
        print("\nWrote", ", ".join(map(sanitize_text, outputs.paths.values())))
    return (
        0 if analysis.certificate.ok else _print_error("the fit failed a check of its certificate")
    )


@app.command
def transform(
    model_file: Path,
    file: Path,
    /,
    *,
    alpha: float = 0.01,
    output: Annotated[Path, _WRITING, Parameter(name=["--output", "-o"])] = Path("scores.csv"),
    force: Annotated[bool, _WRITING] = False,
    options: Annotated[ReadOptions, _READING] = ReadOptions(),  # noqa: B008
) -> None:
    """Apply a saved model to a file, and write each row's scores and outlier flag.

    Parameters
    ----------
    model_file
        A model from --save-model or Model.save.
    file
        Any input of pca report. Its columns are matched to the model's by name.
    alpha
        The significance level: the fraction of clean rows that is flagged as outliers.
    output
        Where to write the CSV.
    force
        Replace an existing file even if it is not an earlier output of the same kind.
    """
    _validate_ranges([], [], alpha)
    outputs, model = Outputs([model_file, file], force, scores=output), load(model_file)
    with terminal.show_progress() as report_step:
        dataset = read_for_model(file, options, model)
        notes = list(dataset.notes)
        if missing_count := count_missing(dataset.data):
            model = replace(model, missing="impute")
            notes.append(f"Imputed {format_count(missing_count, 'missing value')} from the model.")
        report_step("Detecting outliers")
        outliers = model.outliers(dataset.data, alpha)
        report_step("Writing")
        with outputs.open_files(model) as files:
            write_scores(model, dataset, outliers, files["scores"])
    for line in *notes, summary.describe_outliers(model, outliers, alpha), f"Wrote {output}":
        print(sanitize_text(line))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every stdout encoding has σ
    try:
        status: int = app(arguments, exit_on_error=False, print_error=False)
    except (CycloptsError, ImportError, OSError, TypeError, ValueError) as error:
        return _print_error(error)
    except MemoryError as error:
        return _print_error(f"there is not enough memory. {error}")
    return status


def program() -> int:
    """Run `main` as the process's entry point, without cyclic garbage collection.

    Each collection traverses all imported modules. With it, a report takes 12–41% longer
    (measured from iris to 100,000 rows).
    """
    gc.disable()
    status = main()
    gc.freeze()
    return status


def _print_error(message: object) -> int:
    print(f"pca: {sanitize_text(message)}", file=sys.stderr)
    return 1


def _validate_ranges(ks: list[int], ratios: list[float], alpha: float) -> None:
    """Reject out-of-range options before the input is read."""
    if any(k < 0 for k in ks):
        raise ValueError(f"-k cannot be negative, but is {min(ks)}")
    if not all(0 < ratio <= 1 for ratio in ratios):
        raise ValueError("--variance is a fraction above 0 and at most 1: for 90%, write 0.9")
    if not 0 < alpha < 1:
        raise ValueError("--alpha is a fraction between 0 and 1: for 1%, write 0.01")


def _get_title(file: Path | None) -> str:
    if file is None:
        return "handwritten digits"
    return "standard input" if file == STDIN else file.absolute().name
