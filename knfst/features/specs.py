"""The features, and the reading of a config's feature entries."""

from dataclasses import dataclass, field
from typing import Any

from knfst.errors import InputError
from knfst.schema import choose

_PACKAGE = "knfst.features"


@dataclass(frozen=True)
class Feature:
    """`describe` runs once on every image, and `learn` once for each split. Keys are options."""

    summary: str
    learn: str = "scalers:raw"
    learn_options: dict[str, Any] = field(default_factory=dict)
    describe: str | None = None
    describe_options: dict[str, Any] = field(default_factory=dict)
    stored: bool = False  # too costly to learn again for each method
    model: str | None = None


def _network(summary: str, model: str) -> Feature:
    return Feature(f"{summary} ({model})", "scalers:l2", describe="deep:embed", model=model)


FEATURES = {
    "raw": Feature("The values as they are"),
    "standard": Feature("Each column at mean 0 and deviation 1", "scalers:standard"),
    "l2": Feature("Each row at length 1", "scalers:l2"),
    "pca": Feature(
        "Leading principal components",
        "scalers:pca",
        {"n_components": 50, "standardise": False},
        stored=True,
    ),
    "pixels": Feature(
        "Images, shrunk to a square",
        describe="descriptors:pixels",
        describe_options={"size": 32, "colour": False},
    ),
    "hog": Feature(
        "Histograms of oriented gradients",
        describe="descriptors:hog",
        describe_options={"size": 128, "cell": 16},
    ),
    "bow": Feature(
        "Bag of words: dense SIFT, counted over a k-means codebook",
        "codebook:histograms",
        {"words": 500},
        "sift:dense_sift",
        {"size": 160, "patches": 20},
        stored=True,
    ),
    "dinov2": _network("DINOv2 embeddings", "facebook/dinov2-small"),
    "resnet50": _network("ResNet-50 embeddings", "microsoft/resnet-50"),
}


def resolve_feature(entry: str | dict[str, Any], images: str | None) -> dict[str, Any]:
    """`images` is "files" or "rows" for a dataset of images, by how it holds them."""
    entry = {"name": entry} if isinstance(entry, str) else entry
    where = f"features: {entry['name']}"
    implied = "dinov2" if "model" in entry else entry["name"]
    feature = FEATURES[choose(entry.get("feature", implied), FEATURES, f"{where}: feature")]
    if feature.describe and not images:
        raise InputError(f"{where}: it needs images. For a table, use raw, standard, l2 or pca.")
    # A scaler needs numbers, which for image files are their pixels.
    source = FEATURES["pixels"] if images == "files" and not feature.describe else feature
    valid = ["name", "feature", *feature.learn_options, *source.describe_options]
    for key in entry:
        choose(key, valid + ["model", "revision"] * bool(feature.model), f"{where}: the key")

    def step(function: str, defaults: dict[str, Any]) -> dict[str, Any]:
        options = {key: entry.get(key, value) for key, value in defaults.items()}
        return {"function": f"{_PACKAGE}.{function}", "options": options}

    return {
        "name": entry["name"],
        "describe": source.describe and step(source.describe, source.describe_options),
        "learn": step(feature.learn, feature.learn_options),
        "stored": feature.stored,
        "model": entry.get("model", feature.model),
        "revision": entry.get("revision"),
        "requires": ["torch", "transformers"] if feature.model else [],
        "extra": "deep" if feature.model else None,
    }
