import numpy as np
import pytest
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, OneHotEncoder, StandardScaler

from knfst.data.load import load_dataset
from knfst.errors import InputError
from knfst.features import fitted
from knfst.features.pipeline import Pipeline
from knfst.features.sift import sift_grid
from knfst.features.specs import resolve_feature
from knfst.features.weights import fetch_weights

TRAIN, TEST = np.arange(0, 24, 2), np.arange(1, 24, 2)


def learn(feature, values, categorical=None):
    model = fitted.learn(feature["learn"], values, TRAIN, categorical, seed=0)
    return model.transform(values[TRAIN]), model.transform(values[TEST])


@pytest.mark.parametrize(
    ("entry", "numbers", "after"),
    [
        ("raw", None, None),
        ("standard", StandardScaler(), None),
        ("l2", None, Normalizer()),
        ({"name": "pca", "n_components": 2}, None, PCA(2)),
    ],
)
def test_table_features_equal_a_pipeline_fitted_on_training_rows(entry, numbers, after):
    rng = np.random.default_rng(0)
    values = np.c_[rng.normal(size=(24, 3)), np.full(24, 0.1), rng.integers(3, size=24)]
    values[[0, 1, 4, 5], [0, 1, 4, 4]], values[3, 3] = np.nan, 9
    text = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    number = make_pipeline(SimpleImputer(strategy="median"), numbers)
    columns = make_column_transformer((number, [0, 1, 2, 3]), (text, [4]))
    oracle = make_pipeline(columns, after or FunctionTransformer()).fit(values[TRAIN])
    before = values.copy()
    sides = learn(resolve_feature(entry, None), values, np.arange(5) == 4)
    for side, rows in zip(sides, (TRAIN, TEST), strict=True):
        np.testing.assert_allclose(side, oracle.transform(values[rows]), atol=1e-9)
    np.testing.assert_array_equal(values, before)


@pytest.fixture
def stripes(tmp_path):
    """Twelve noisy images of upright stripes, and twelve of level ones."""
    rng = np.random.default_rng(0)
    for at in range(24):
        image = (100 * np.sin(np.arange(60) / 3) + rng.normal(128, 8, (50, 60))).clip(0, 255)
        (tmp_path / f"photos/{at // 12}").mkdir(parents=True, exist_ok=True)
        pixels = (image.T if at // 12 else image).astype(np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"photos/{at // 12}/{at:02}.png")
    return load_dataset({"name": "stripes", "path": str(tmp_path / "photos")})


def assert_separated(train, test):
    nearest = np.linalg.norm(test[:, None] - train, axis=2).argmin(axis=1)
    assert list(nearest // 6) == [0] * 6 + [1] * 6


@pytest.mark.parametrize(
    "entry", ["pixels", "standard", "hog", "gradients", {"name": "bow", "words": 8}]
)
def test_image_features_separate_patterns_and_ignore_test_images(entry, stripes):
    feature = resolve_feature(entry, "files")
    values = Pipeline(feature, stripes, 0).values
    assert (Pipeline(feature, stripes, 0, threads=2).values == values).all()
    train, test = learn(feature, values)
    assert_separated(train, test)
    values[TEST[1:]] = values[TEST[1:]][..., ::-1]
    again = learn(feature, values)
    assert (again[0] == train).all() and (again[1][0] == test[0]).all()
    if feature["name"] == "bow":
        assert train.min() >= 0 and np.allclose(train.sum(axis=1), 1)


def test_sift_sees_the_direction_of_gradients_and_not_the_contrast():
    ramp = np.tile(np.linspace(0, 1, 48), (48, 1))
    for turns in range(4):
        cells = sift_grid(np.rot90(ramp, -turns), 3).reshape(-1, 8)
        assert set(np.nonzero(cells)[1]) == {2 * turns}
    texture = np.random.default_rng(0).random((40, 50))
    np.testing.assert_allclose(sift_grid(texture, 4), sift_grid(texture / 2 + 0.3, 4), atol=1)
    assert not sift_grid(np.ones((30, 30)), 2).any()


@pytest.mark.parametrize(
    ("entry", "cause"), [("hog", "needs images"), ({"name": "raw", "size": 8}, "'size' is unknown")]
)
def test_a_feature_that_cannot_apply_is_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        resolve_feature(entry, None)


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(InputError, match="safetensors"):
        fetch_weights(str(tmp_path), None)


@pytest.mark.slow
def test_a_local_model_without_a_pooler_gives_its_class_token(stripes, tmp_path):
    transformers = pytest.importorskip("transformers", reason="needs the extra `deep`")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.ViTConfig(**sizes, intermediate_size=16, image_size=32, patch_size=8)
    model = transformers.ViTForImageClassification(config).eval()
    processor = transformers.ViTImageProcessorPil(size={"height": 32, "width": 32})
    for part in (model, processor):
        part.save_pretrained(tmp_path / "model")
    feature = resolve_feature({"name": "mine", "model": str(tmp_path / "model")}, "files")
    weights = fetch_weights(feature["model"], None)
    values = Pipeline(feature, stripes, 0).values
    first = processor(Image.open(tmp_path / "photos/0/00.png").convert("RGB"), return_tensors="pt")
    expected = model.vit(**first).last_hidden_state[0, 0].detach()
    np.testing.assert_allclose(values[0], expected, atol=1e-5)
    assert weights["revision"].startswith("sha256:")
