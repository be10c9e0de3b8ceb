"""A comparison on photos with masks, through a tiny model of random weights."""

import pandas as pd
import pytest

import knfst
from benchmarks import washers


@pytest.mark.slow
def test_masks_give_pixel_metrics_a_table_a_gallery_and_a_finding(tmp_path):
    tf = pytest.importorskip("transformers", reason="needs the extra `deep`")
    tf.set_seed(0)
    config = tf.Dinov2Config(
        hidden_size=32, num_hidden_layers=2, num_attention_heads=2, patch_size=8
    )
    for part in (tf.Dinov2Model(config), tf.BitImageProcessorPil()):
        part.save_pretrained(tmp_path / "network")
    counts = {"train/good": 8, "test/good": 3, "test/scratch": 2, "test/stain": 3}
    washers.draw(tmp_path / "washers", counts)
    (tmp_path / "washers/ground_truth/stain/2_mask.png").unlink()
    patches = {
        "name": "patches",
        "model": str(tmp_path / "network"),
        "size": 192,
        "max_patches": 900,
    }
    with pytest.warns(UserWarning, match="no mask.*test/stain/2.jpg"):
        results = knfst.compare(
            tmp_path / "washers",
            features=[patches, "pixels"],
            methods=["knfst_complete"],
            protocols=["predefined"],
            out=tmp_path / "out",
        )
    metrics = results.metrics().set_index("features")
    assert metrics["aupro"]["patches"] > 0.5 and pd.isna(metrics["aupro"]["pixels"])
    kinds = pd.read_csv(tmp_path / "out/tables/defects.csv")
    assert kinds["defect"].tolist() == ["scratch", "stain"]
    assert kinds["pixel_auc"].min() < metrics["pixel_auc"]["patches"] < kinds["pixel_auc"].max()

    cell = "washers", "patches", "predefined", "knfst_complete"
    scores = results.scores(*cell).set_index("id")
    novel, known = (scores["default"][scores["novel"] == side] for side in (True, False))
    firsts = [column[0]["id"] for column in results.gallery(cell)]
    assert firsts == [novel.idxmax(), novel.idxmin(), known.idxmax()]
    images = [
        x for axes in results.figure("defects-washers+patches+predefined").axes for x in axes.images
    ]
    assert len(images) == 3 * 8
    assert len({image.get_clim() for image in images if image.cmap.name == "inferno"}) == 1
