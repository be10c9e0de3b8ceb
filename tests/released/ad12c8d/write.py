"""Write the table and the pickles of a release's fixtures, with that release on the path.

PYTHONPATH=<checkout of the release> python write.py .
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel

from knfst import KNFST, KNFSTCV, KernelPCA, KPCANovelty, LocalKNFST, OneClassKNFST

ESTIMATORS = {
    "knfst": KNFST(),
    "knfst_landmarks": KNFST(n_landmarks=20),
    "knfst_precomputed": KNFST(kernel="precomputed"),
    "knfst_callable": KNFST(kernel=laplacian_kernel),
    "knfst_no_threshold": KNFST(false_alarm_rate=None),
    "one_class": OneClassKNFST(),
    "one_class_mirror": OneClassKNFST("mirror"),
    "cv": KNFSTCV({"width": [0.5, 1]}),
    "local": LocalKNFST(15),
    "local_all_rows": LocalKNFST(500),
    "local_precomputed": LocalKNFST(15, kernel="precomputed"),
    "kpca_novelty": KPCANovelty(5),
    "kpca_novelty_per_class": KPCANovelty(3, per_class=True),
    "kpca_novelty_landmarks": KPCANovelty(3, per_class=True, n_landmarks=20),
    "kpca_novelty_precomputed": KPCANovelty(3, per_class=True, kernel="precomputed"),
    "kernel_pca": KernelPCA(4),
    "kernel_pca_landmarks": KernelPCA(4, n_landmarks=20),
}
OUTPUTS = ("novelty_score", "predict", "predict_class", "transform", "denoise")


def write(folder):
    X, y = make_blobs(120, 4, centers=4, cluster_std=3.0, random_state=0)
    X, labels = X.round(3), np.array(list("abcd"))[y]
    table = pd.DataFrame(X, columns=["length", "width", "mass", "gloss"])
    table = table.assign(line=np.where(X[:, 0] > 1, "north", "south"), kind=labels)
    table.loc[::17, "mass"] = np.nan
    table.to_csv(folder / "parts.csv", index_label="serial")

    known = np.flatnonzero(labels != "d")[:60]
    train, test = X[known], X[-20:]
    arrays = {"train": train, "labels": labels[known], "test": test}
    arrays["test_kernel"] = rbf_kernel(test, train, gamma=0.03)
    (folder / "pickles").mkdir(exist_ok=True)
    for name, model in ESTIMATORS.items():
        precomputed = model.kernel == "precomputed"
        model.fit(rbf_kernel(train, gamma=0.03) if precomputed else train, labels[known])
        (folder / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(model))
        rows = arrays["test_kernel"] if precomputed else test
        options = {"diagonal": np.ones(20)} if name == "kpca_novelty_precomputed" else {}
        for output in OUTPUTS:
            if hasattr(model, output) and (output != "predict" or model.false_alarm_rate):
                arrays[f"{name}.{output}"] = getattr(model, output)(rows, **options)
        if hasattr(model, "partial_fit"):
            model.partial_fit(X[-30:-20], labels[-30:-20])
            arrays[f"{name}.after_partial_fit"] = model.novelty_score(rows)
            arrays[f"{name}.threshold_after_partial_fit"] = model.threshold_ or np.nan
    np.savez_compressed(
        folder / "outputs.npz", **arrays, added=X[-30:-20], added_labels=labels[-30:-20]
    )


if __name__ == "__main__":
    write(Path(sys.argv[1]))
