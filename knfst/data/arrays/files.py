"""A reader for each format of arrays. Each gives the file's variables by name."""

from pathlib import Path
from typing import IO, Any

import numpy as np

from knfst.data.formats import opened, require_few_values
from knfst.errors import InputError

Variables = dict[str, Any]


def read_variables(path: Path, format: str | None = None) -> Variables:
    with opened(path, format) as (stream, found):
        if not found.holds_arrays:
            raise InputError("it is a table, and arrays are expected. Check `path` and `format`.")
        return dict(globals()[found.reader](stream))


def read_numpy(stream: IO[bytes]) -> Variables:
    """The one array of an .npy file is called X."""
    try:
        content = np.load(stream, allow_pickle=False)
        return {"X": content} if isinstance(content, np.ndarray) else dict(content)
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        raise InputError(
            "it holds pickled objects, or is no NumPy file. Save labels with y.astype(str)."
        ) from None


def read_matlab(stream: IO[bytes]) -> Variables:
    from scipy.io import loadmat  # costs SciPy's import, so only when needed

    try:
        return {key: value for key, value in loadmat(stream).items() if not key.startswith("__")}
    except NotImplementedError:  # -v7.3, which is HDF5
        import h5py

        with h5py.File(stream) as file:
            return {key: _from_hdf5(file[key]) for key in file if not key.startswith("#")}


def _from_hdf5(node: Any) -> Any:
    """A variable as `loadmat` gives it from older files. MATLAB stores arrays transposed."""
    from scipy.sparse import csc_matrix

    stored_as = node.attrs.get("MATLAB_class", b"")
    if "MATLAB_sparse" in node.attrs:
        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        return csc_matrix((node.get("data", []), node.get("ir", []), node["jc"]), shape)
    if node.attrs.get("MATLAB_empty"):  # it holds its shape in place of values
        return np.empty((0, 0))
    if not hasattr(node, "shape") or "MATLAB_object_decode" in node.attrs:
        return np.empty(0, dtype=object)  # a struct, or an object such as a string array
    require_few_values(node.shape[-1], int(np.prod(node.shape[:-1])))
    array = node[()].T
    if stored_as == b"char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    if stored_as == b"cell":
        return np.frompyfunc(lambda cell: _from_hdf5(node.file[cell]), 1, 1)(array)
    return array
