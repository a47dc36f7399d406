"""One table in a random layout gives the clean result or an error that names the cause."""

import csv
import io
import re

import numpy as np
from hypothesis import HealthCheck, event, given, settings
from hypothesis import strategies as st

NAMES = ["Coût", "Größe", "rain", "sun", "wind", "°C"]
SUMMARIES = {
    "sum": lambda X: X.sum(axis=0),
    "mean": lambda X: X.mean(axis=0),
    "deviation": lambda X: X.std(axis=0, ddof=1),
}


@st.composite
def draw_layout(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(6, 40)), draw(st.integers(3, 6))
    X = (rng.gamma(4, size=shape) * 10 ** rng.uniform(0, 3, shape[1])).round(2)
    delimiter = draw(st.sampled_from([",", ";", "\t", "|", " "]))
    separators = draw(st.sampled_from([("", "."), ("", ","), (",", "."), (".", ",")]))
    translation = dict(zip(map(ord, ",."), separators, strict=True))

    def format_row(name, values):
        return [name, *(f"{value:,.2f}".translate(translation) for value in values)]

    kinds = draw(st.lists(st.sampled_from(list(SUMMARIES)), unique=True))
    summaries = [format_row(f"z{i}", SUMMARIES[kind](X)) for i, kind in enumerate(kinds)]
    rows = [format_row(f"r{index}", row) for index, row in enumerate(X)]
    rows = draw(st.sampled_from([rows + summaries, summaries + rows]))
    years = [str(2001 + j) for j in range(shape[1])]
    names = draw(st.sampled_from([NAMES[: shape[1]], years]))
    file = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([["name", *names], *rows])
    lines = file.getvalue().splitlines()
    if delimiter == " " and draw(st.booleans()):
        lines = ["".join(cell.rjust(16) for cell in line.split()) for line in lines]
    lines.insert(draw(st.integers(1, len(lines))), draw(st.sampled_from(["", "# checked"])))
    title = draw(st.sampled_from([[], ["Survey", ""], ["# exported", "# by a script"]]))
    footnote = draw(st.sampled_from([[], ["", "Source: census, 2024"], ["# end"]]))
    text = draw(st.sampled_from(["\n", "\r\n", "\r"])).join([*title, *lines, *footnote])
    return X, names, text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


@given(draw_layout())
@settings(deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_read_table_random_layout_gives_clean_table_or_names_cause(read_csv, layout):
    X, names, content = layout
    try:
        dataset, message = read_csv(content), ""
    except ValueError as error:
        dataset, message = None, str(error)
    event("rejected" if message else "read")
    if dataset is None:
        assert re.search(r"row \d+.* --(skip-rows|header-row|decimal)", message)
    else:
        np.testing.assert_array_equal(dataset.data, X)
        assert dataset.feature_names == tuple(names)
