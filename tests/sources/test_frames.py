from decimal import Decimal

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import create_cloud
from tests.sources.test_large_data import measure_peak_bytes

X = create_cloud()[:30]


COLUMNS = dict(zip("abc", X.T, strict=True))


each_frame_type = pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]
)


def unpack_frame(table):
    names = (
        table.column_names if isinstance(table, pa.Table | pa.RecordBatch) else list(table.columns)
    )
    return names, np.column_stack([table[name] for name in names])


@each_frame_type
def test_frame_input_returns_same_type(frame):
    table, expected_model = frame(COLUMNS), pca.fit(X, 2)
    model = pca.fit(table, 2)
    assert model.feature_names == ("a", "b", "c")
    for result, names, values in [
        (model.transform(table), ["PC1", "PC2"], expected_model.transform(X)),
        (model.reconstruct(table), [*"abc"], expected_model.reconstruct(X)),
        (model.inverse_transform(model.transform(table)), [*"abc"], expected_model.reconstruct(X)),
    ]:
        assert type(result) is type(table)
        assert unpack_frame(result)[0] == names
        assert_allclose(unpack_frame(result)[1], values, atol=1e-12)


@each_frame_type
def test_frame_reordered_columns_match_by_name(frame):
    model = pca.fit(frame(COLUMNS), 2)
    shuffled = frame({"label": ["x"] * 30} | {name: COLUMNS[name] for name in "cab"})
    scores = model.transform(X)
    assert_allclose(unpack_frame(model.transform(shuffled))[1], scores, atol=1e-12)
    swapped = frame({"PC2": scores[:, 1], "PC1": scores[:, 0]})
    assert_allclose(
        unpack_frame(model.inverse_transform(swapped))[1], model.reconstruct(X), atol=1e-12
    )
    with pytest.raises(ValueError, match="lacks column 'b'"):
        model.transform(frame({name: COLUMNS[name] for name in "ac"}))


@each_frame_type
def test_frame_batches_and_moments_match_by_name(frame):
    parts = frame(COLUMNS), frame({name: COLUMNS[name] for name in "cab"})
    for data in (iter(parts), pca.Moments.of(parts[0]) + pca.Moments.of(parts[1])):
        model = pca.fit(data)
        assert model.feature_names == ("a", "b", "c")
        assert_allclose(model.components, pca.fit(X).components, atol=1e-12)


@each_frame_type
def test_frame_text_column_is_named(frame):
    with pytest.raises(TypeError, match="column 'species'"):
        pca.fit(frame(COLUMNS | {"species": ["x"] * 30}))


@each_frame_type
def test_frame_mixed_types_convert(frame):
    columns = {"n": [1, 2, 4, 9], "flag": [True, False, True, True], "x": [0.5, 0.1, 3, 2]}
    assert_allclose(pca.fit(frame(columns)).mean, [4, 0.75, 1.4])
    with pytest.raises(ValueError, match="row 2, column 'n'"):
        pca.fit(frame(columns | {"n": [1, 2, None, 9]}))


@pytest.mark.parametrize("copies", [1, 5000], ids=["short", "long"])
@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table,
        pl.from_arrow,
        lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
        lambda table: table.drop_columns("price").to_pandas().convert_dtypes(),
    ],
)
def test_frame_nulls_of_every_type_are_missing(convert, copies):
    columns = {
        "n": [1, None, 4, 9],
        "flag": [True, False, None, True],
        "x": [0.5, 0.1, 3, None],
        "price": [None, Decimal("1.5"), Decimal(2), Decimal(7)],
    }
    table = convert(pa.concat_tables([pa.table(columns)] * copies))
    means = [14 / 3, 2 / 3, 1.2, 3.5][: table.shape[1]]
    assert_allclose(pca.fit(table, 0, missing="impute").mean, means)


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "Float64", "double[pyarrow]"])
def test_frame_single_nullable_column_imputes(dtype):
    table = pd.DataFrame({"a": pd.array([1, 0, None, 1], dtype)})
    assert_allclose(pca.fit(table, 0, missing="impute").mean, [2 / 3])


def test_frame_pandas_keeps_index_and_labels():
    table = pd.DataFrame(X, index=[f"row {i}" for i in range(30)]).convert_dtypes()
    model = pca.fit(table, 2)
    assert_array_equal(model.transform(table[[2, 0, 1]]).index, table.index)
    assert list(model.reconstruct(table).columns) == [0, 1, 2]
    table.iloc[3, 1] = pd.NA
    with pytest.raises(ValueError, match="row 3, column '1'"):
        model.transform(table)


def test_frame_duplicate_names_raise():
    with pytest.raises(ValueError, match="more than one column named 'a'"):
        pca.fit(pd.DataFrame(X, columns=[*"aba"]))


def test_frame_markup_in_names_is_escaped():
    loadings = pca.fit(pd.DataFrame(X, columns=["<script>", "\x1b[31m", "c"])).loadings()
    assert "&lt;script&gt;" in loadings._repr_html_()
    assert "\x1b" not in repr(loadings)


@each_frame_type
def test_frame_many_blocks_matches_array(frame):
    rng = np.random.default_rng(0)
    columns = {
        "x": rng.random(200_000),
        "n": rng.integers(0, 9, 200_000),
        "f": rng.random(200_000) < 0.3,
    }
    table, array = frame(columns), np.column_stack(list(columns.values()))
    model, expected_model = pca.fit(table, 2), pca.fit(array, 2)
    assert_allclose(model.components, expected_model.components, atol=1e-12)
    assert_allclose(
        unpack_frame(model.transform(table))[1], expected_model.transform(array), atol=1e-12
    )
    assert_allclose(
        pca.sklearn.PCA(2).fit_transform(table), expected_model.transform(array), atol=1e-12
    )
    assert model.verify(table).ok
    columns["x"][150_000] = np.nan
    with pytest.raises(ValueError, match="row 150000, column 'x'"):
        pca.fit(frame(columns))
    assert_allclose(
        pca.fit(frame(columns), 1, missing="impute").mean, expected_model.mean, atol=1e-5
    )


def create_dask_frame(columns):
    return dask.dataframe.from_pandas(pd.DataFrame(columns), npartitions=3)


def test_frame_dask_is_matched_by_name_and_stays_lazy():
    model = pca.fit(create_dask_frame(COLUMNS), 2)
    assert model.feature_names == ("a", "b", "c")
    reordered = create_dask_frame({"label": ["x"] * 30} | {name: COLUMNS[name] for name in "cab"})
    scores = model.transform(reordered)
    assert isinstance(scores, dask.dataframe.DataFrame)
    assert_allclose(scores.compute()[["PC1", "PC2"]], pca.fit(X, 2).transform(X), atol=1e-12)
    streamed = pca.fit(iter([create_dask_frame(COLUMNS), reordered]), 2)
    assert_allclose(streamed.components, model.components, atol=1e-12)
    with pytest.raises(TypeError, match="column 'label'"):
        pca.fit(reordered)


def test_frame_dask_is_read_by_partition():
    def load_partition(index):
        return pd.DataFrame(np.random.default_rng(index).random((20_000, 10)))

    frame = dask.dataframe.from_map(load_partition, range(40))
    with dask.config.set(scheduler="sync"):
        _, peak_bytes = measure_peak_bytes(lambda: pca.fit(frame, 2))
    assert peak_bytes < 40 * 20_000 * 10 * 8 / 3


def test_frame_polars_lazy_raises_with_hint():
    with pytest.raises(TypeError, match="collect"):
        pca.fit(pl.LazyFrame(COLUMNS))


@pytest.mark.parametrize("dtype", [pl.Int8, pl.Int16, pl.UInt16])
@pytest.mark.parametrize("copies", [1, 5000])
def test_frame_narrow_integers_with_null_stay_float64(dtype, copies):
    table = pl.DataFrame({"a": [1, None, 4, 9] * copies, "b": [3, 1, 4, 2] * copies}).cast(dtype)
    model = pca.fit(table, 1, missing="impute")
    assert model.epsilon == 2.0**-52
    assert model.transform(table).dtypes == [pl.Float64]


@pytest.mark.parametrize(
    "dtype", [object, "category", pd.SparseDtype(float), pd.SparseDtype(float, 0)]
)
def test_frame_numbers_in_other_pandas_types_convert(dtype):
    table = pd.DataFrame({"a": [1, 0, np.nan, 7], "b": [0.5, 0, 3, 2]})
    for converted in table.astype(dtype), table.astype({"a": dtype}):
        assert_allclose(pca.fit(converted, 0, missing="impute").mean, [8 / 3, 1.375])
    with pytest.raises(TypeError, match="column 'b'"):
        pca.fit(table.assign(b=pd.Series([1, "2", 3, 4], dtype=object)))


@pytest.mark.parametrize(
    "column",
    [
        pd.to_datetime(["2020"] * 30),
        pd.Categorical(["1"] * 30),
        pd.period_range("2020", periods=30),
    ],
    ids=["datetime", "categorical text", "period"],
)
def test_frame_other_types_raise(column):
    with pytest.raises(TypeError, match="column 'other'"):
        pca.fit(pd.DataFrame(COLUMNS | {"other": column}))
