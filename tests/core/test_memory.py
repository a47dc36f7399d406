import numpy as np
import pytest
import scipy.sparse

import pca
from pca._core.memory import get_memory_limit


@pytest.mark.parametrize(
    ("data", "hint"),
    [
        (scipy.sparse.eye_array(2_000_000, format="csr"), "smaller k"),
        ([np.zeros((1, 2_000_000))], "read twice"),
    ],
)
def test_fit_request_beyond_memory_raises(data, hint):
    with pytest.raises(ValueError, match=f"would need about [\\d,.]+ GB.*{hint}"):
        pca.fit(data)


@pytest.mark.parametrize(
    ("cgroup", "files"),
    [
        ("0::/", {"memory.max": "5000000"}),
        ("0::/job/step", {"job/memory.max": "5000000", "job/step/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "5000000"}),
    ],
    ids=["v2", "v2-parent", "v1"],
)
def test_memory_limit_in_container_is_cgroup_limit(cgroup, files, tmp_path):
    assert get_memory_limit(tmp_path / "absent") > 1e8
    contents = {"proc/self/cgroup": cgroup} | {f"sys/fs/cgroup/{n}": v for n, v in files.items()}
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert get_memory_limit(tmp_path) == 5_000_000
