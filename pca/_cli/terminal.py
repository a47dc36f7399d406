"""The report in the terminal, and a progress bar while it is made."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn
from rich.table import Column, Table

from pca._cli import summary
from pca._cli.analysis import Analysis
from pca._core.formatting import sanitize_text
from pca._core.progress import progress_callback


def print_report(analysis: Analysis) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(
        f"{sanitize_text(analysis.title)}: {summary.format_shape(analysis)}", style="bold"
    )
    for note in *summary.collect_notes(analysis), summary.describe_guarantee(analysis):
        console.print(note, soft_wrap=True)
    # The theorems' names are too long for a terminal. The page and the JSON have them.
    tables = [
        summary.tabulate_errors(analysis),
        _drop_last_column(summary.tabulate_certificate(analysis)),
    ]
    if analysis.is_table:
        tables += [summary.tabulate_components(analysis), *summary.tabulate_supplementary(analysis)]
    if analysis.is_table and analysis.outliers is not None:
        tables.append(summary.tabulate_outliers(analysis, analysis.outliers))
    for table in tables:
        console.print(f"\n{table.caption}", soft_wrap=True)
        if table.rows:
            console.print(_build_rich_table(table))


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that names the current step. Only a terminal shows the bar."""
    console = Console(stderr=True)
    columns = "{task.description}", BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Reading", total=None)

        def report_step(step: str) -> None:
            nonlocal task
            bar.remove_task(task)
            task = bar.add_task(step, total=None)

        with progress_callback.set(
            lambda completed, total: bar.update(task, completed=completed, total=total)
        ):
            yield report_step


def _drop_last_column(table: summary.Table) -> summary.Table:
    return replace(table, header=table.header[:-1], rows=[row[:-1] for row in table.rows])


def _build_rich_table(table: summary.Table) -> Table:
    columns = (
        Column(title, justify="left" if i in table.text_columns else "right", overflow="fold")
        for i, title in enumerate(table.header)
    )
    rich_table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for row in table.rows:
        rich_table.add_row(*row)
    return rich_table
