"""The model file: an .npz archive of a version, the recipe and the training rows. No pickle."""

import json
import warnings
import zlib
from dataclasses import replace
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from knfst import __version__
from knfst.data.dataset import Dataset
from knfst.data.new_rows import payload_of
from knfst.data.payloads import ImageFiles, Matrix, Texts
from knfst.data.strings import restored, storable
from knfst.deployment.model import DeployedModel, cores
from knfst.deployment.recipe import Recipe, features_of, method_of, storable_recipe
from knfst.errors import InputError
from knfst.features.pipeline import Pipeline
from knfst.files import write_arrays
from knfst.methods.core.model import LeftOut
from knfst.methods.errors import FitError
from knfst.methods.linalg.sampling import evenly_spaced
from knfst.planning.methods import require_plugin

FORMAT_VERSION = 1
_HEADER = "knfst_model"
_REQUIRED = {"labels", "ids", "left_out_scores", "left_out_codes", "probed_rows", "probed_scores"}
_PROBED_ROWS = 8
# A score has moved if it differs by this share of the range of ordinary scores.
_MOVED = 1e-3
Arrays = dict[str, np.ndarray]


def save(model: DeployedModel, path: str | Path) -> None:
    known, left_out = model.known, model.calibration.left_out
    probed = evenly_spaced(np.arange(len(known.labels)), _PROBED_ROWS)
    samples = known.take(probed)
    recipe = storable_recipe(model.recipe, model.method)
    header = {"format_version": FORMAT_VERSION, "knfst": __version__, "recipe": recipe}
    content = {
        _HEADER: np.array(json.dumps(header).encode()),
        **{key: getattr(known, key) for key in ("labels", "ids", "groups")},
        "values": known.values if isinstance(known.payload, Matrix) else np.empty((len(known), 0)),
        "texts": known.values if isinstance(known.payload, Texts) else None,
        # Only the probed images are kept whole. The others are stored as described.
        **(samples.payload.packed() if isinstance(samples.payload, ImageFiles) else {}),
        "described": model.pipeline.values if model.pipeline.spec["describe"] else None,
        "left_out_scores": left_out.scores,
        "left_out_codes": left_out.codes,
        "probed_rows": probed,
        "probed_scores": model.probe(samples),
    }
    write_arrays(path, {key: storable(each) for key, each in content.items() if each is not None})


def load(path: str | Path, *, plugins: bool = True) -> DeployedModel:
    """The model in a file that `knfst fit` wrote, fitted again from the rows that the file holds.

    Parameters
    ----------
    path : str or Path
    plugins : bool, default True
        Loading a plug-in's model imports and runs the class that the file names. False refuses
        such a file, and suits files from people whose code you would not run.

    Returns
    -------
    model
        `model.score(source)` gives a data frame of verdicts on a file, a folder of images, a data
        frame or an array.

    Warns
    -----
    UserWarning
        If stored rows score otherwise than when the file was written.
    """
    path = Path(path)
    header, arrays = _read(path)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # `fit` showed them
            model = _refitted(header["recipe"], arrays, path.parent, plugins)
    except (InputError, FitError, MemoryError) as error:
        raise InputError(f"{path} cannot be loaded: {error}") from None
    samples = model.known.take(arrays["probed_rows"])
    if "encoded" in arrays:
        samples = replace(
            samples, payload=ImageFiles.unpacked(arrays["encoded"], arrays["offsets"])
        )
    before, scores = arrays["probed_scores"], model.probe(samples)
    usual = np.ptp(np.quantile(arrays["left_out_scores"], [0.1, 0.9]))
    if not np.allclose(scores, before, rtol=1e-6, atol=_MOVED * usual):
        model.set_threshold()
        warnings.warn(
            f"{path}: stored rows score up to {np.abs(scores - before).max():.3g} away from what "
            f"they did when knfst {header['knfst']} wrote it, so a library or the plug-in has "
            "changed. The threshold was set again, and verdicts may differ from earlier ones.",
            stacklevel=2,
        )
    return model


def _read(path: Path) -> tuple[dict[str, Any], Arrays]:
    with path.open("rb") as stream:
        foreign = InputError(f"{path} is not a model file. `knfst fit` writes one.")
        if not b"PK".startswith(stream.read(2)):
            raise foreign
        try:
            with ZipFile(stream) as archive:
                if f"{_HEADER}.npy" not in archive.namelist():
                    raise foreign
                header = json.loads(_array(archive, f"{_HEADER}.npy").item())
                if header["format_version"] > FORMAT_VERSION:
                    raise InputError(
                        f"{path} has model format {header['format_version']}, and knfst "
                        f"{__version__} reads formats up to {FORMAT_VERSION}. Upgrade knfst."
                    )
                names = [name for name in archive.namelist() if name != f"{_HEADER}.npy"]
                arrays = {Path(name).stem: restored(_array(archive, name)) for name in names}
            if _REQUIRED - arrays.keys() or Recipe.__required_keys__ - header["recipe"].keys():
                raise KeyError
        except InputError:
            raise
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, KeyError):
            raise InputError(
                f"{path} is cut short or damaged. Copy it again, or repeat `knfst fit`."
            ) from None
    return header, arrays


def _array(archive: ZipFile, name: str) -> np.ndarray:
    """Read whole first, so that the checksum is verified before any of it is believed."""
    return np.asarray(np.load(BytesIO(archive.read(name)), allow_pickle=False))


def _refitted(recipe: Recipe, arrays: Arrays, folder: Path, plugins: bool) -> DeployedModel:
    features, method = features_of(recipe), method_of(recipe, folder)
    if plugin := method["plugin"]:
        if not plugins:
            raise InputError(f"it would run the plug-in {plugin['path']!r}, and plug-ins are off.")
        require_plugin(recipe["method"]["name"], plugin)
    if missing := [module for module in features["requires"] if not find_spec(module)]:
        raise InputError(f"its features need `pip install {' '.join(missing)}`.")
    layout, labels = recipe["layout"], arrays["labels"]
    values = arrays["texts" if "texts" in arrays else "values"]
    is_images = layout["kind"] == "images"
    payload = ImageFiles.of([b""] * len(labels)) if is_images else payload_of(values, layout)
    known = Dataset(payload, labels, arrays["ids"], arrays.get("groups"))
    pipeline = Pipeline(features, known, recipe["seed"], arrays.get("described"), cores())
    left_out = LeftOut(arrays["left_out_scores"], arrays["left_out_codes"])
    return DeployedModel(recipe, known, pipeline, method, left_out)
