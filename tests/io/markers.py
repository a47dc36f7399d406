import sys

import pytest

needs_hdf5 = pytest.mark.skipif(sys.version_info >= (3, 15), reason="h5py has no build for 3.15")
MAT_VERSIONS = ["v7", pytest.param("v7.3", marks=needs_hdf5)]
