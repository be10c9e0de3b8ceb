"""Write the fixtures of release 8b5b3c0, with that release on the path.

PYTHONPATH=<checkout of the release> python write.py <checkout of the release>
"""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel

import knfst
from knfst import KNFST, KNFSTCV, CompleteKNFST, KernelPCA, KPCANovelty, LocalKNFST, OneClassKNFST
from knfst.methods.registry import METHODS

HERE = Path(__file__).resolve().parent
ESTIMATORS = {
    "knfst": KNFST(),
    "knfst_landmarks": KNFST(n_landmarks=20),
    "knfst_precomputed": KNFST(kernel="precomputed"),
    "knfst_callable": KNFST(kernel=laplacian_kernel),
    "one_class": OneClassKNFST(),
    "one_class_mirror": OneClassKNFST("mirror"),
    "cv": KNFSTCV({"width": [0.5, 1]}),
    "local": LocalKNFST(15),
    "kpca_novelty": KPCANovelty(5),
    "kpca_novelty_per_class": KPCANovelty(3, per_class=True),
    "kernel_pca": KernelPCA(4),
    "complete": CompleteKNFST(),
    "complete_landmarks": CompleteKNFST("rbf", n_landmarks=20),
    "complete_trimmed": CompleteKNFST(contamination=0.1),
    "complete_precomputed": CompleteKNFST("precomputed"),
} | {
    f"made_{name}": knfst.make_detector(name, **{"n_estimators": 10} if name == "iforest" else {})
    for name in METHODS
}
OUTPUTS = ("novelty_score", "predict", "p_value", "predict_class", "transform", "denoise")
# For each model file: the dataset and the method of models.yaml, and the rows that it scores.
MODELS = {
    "table": ("parts", "knfst_complete", "new_parts.csv"),
    "table_selected": ("parts", "knfst", "new_parts.csv"),
    "forest": ("parts", "iforest", "new_parts.csv"),
    "plugin": ("parts", "centroid", "new_parts.csv"),
    "texts": ("notes", "knn", "new_notes.csv"),
    "images": ("photos", "knfst_complete", "new_photos"),
    "pretrained": ("embedded", "knn", "new_photos"),
}
WORDS = {
    "pumps": "pump seal leak pressure valve flow पंप दबाव 泵压力",
    "fans": "fan blade noise air belt speed पंखा हवा 风扇",
    "bills": "invoice refund tax bank payment late बिल",
}


def write_inputs():
    rng = np.random.default_rng(0)
    parts = pd.read_csv(HERE.parent / "ad12c8d" / "parts.csv")
    parts.to_csv("parts.csv", index=False)
    new = parts.tail(30).drop(columns="kind").assign(serial=range(500, 530))
    new[["length", "width"]] += rng.normal(size=(30, 2)).round(3)
    new.round(3).to_csv("new_parts.csv", index=False)
    for file, topics, count in (("notes", ["pumps", "fans"], 25), ("new_notes", WORDS, 4)):
        notes = [
            (topic, " ".join(rng.choice(WORDS[topic].split(), 6)))
            for topic in topics
            for _ in range(count)
        ]
        pd.DataFrame(notes, columns=["topic", "note"]).to_csv(f"{file}.csv", index=False)
    down, across = np.mgrid[:24, :48]
    patterns = {"rows": down, "columns": across, "slants": down + across}
    for folder, kinds, count in (("photos", ["rows", "columns"], 11), ("new_photos", patterns, 2)):
        for kind in kinds:
            Path(folder, kind).mkdir(parents=True)
            for number in range(count):
                wave = np.sin(patterns[kind] / rng.uniform(1, 2) + rng.uniform(0, 6))
                grey = (128 + 80 * wave + 8 * rng.integers(-3, 4, wave.shape)).astype(np.uint8)
                Image.fromarray(grey).save(Path(folder, kind, f"{number}.png"))


def write_pickles():
    earlier = np.load(HERE.parent / "ad12c8d" / "outputs.npz")
    arrays = {key: earlier[key] for key in earlier if "." not in key}
    Path("pickles").mkdir()
    for name, model in ESTIMATORS.items():
        precomputed = model.kernel == "precomputed"
        train = rbf_kernel(arrays["train"], gamma=0.03) if precomputed else arrays["train"]
        Path("pickles", f"{name}.pickle").write_bytes(
            pickle.dumps(model.fit(train, arrays["labels"]))
        )
        rows = arrays["test_kernel" if precomputed else "test"]
        options = {"diagonal": np.ones(len(rows))} if name == "complete_precomputed" else {}
        for output in OUTPUTS:
            if hasattr(model, output):
                arrays[f"{name}.{output}"] = getattr(model, output)(rows, **options)
        if hasattr(model, "partial_fit"):
            model.partial_fit(arrays["added"], arrays["added_labels"])
            arrays[f"{name}.after_partial_fit"] = model.novelty_score(rows)
            arrays[f"{name}.threshold_after_partial_fit"] = model.threshold_
    np.savez_compressed("outputs.npz", **arrays)


def run(*arguments):
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def write_models():
    for name, (dataset, method, rows) in MODELS.items():
        file = f"models/{name}.knfst"
        run("knfst", "fit", "models.yaml", "--dataset", dataset, "--method", method, "-o", file)
        run("knfst", "score", file, rows, "-o", f"models/{name}.csv")


def write_results(release):
    where = ["-s", f"{release}/Snakefile", "--workflow-profile", f"{release}/profiles/default"]
    run("snakemake", *where, "--configfile", "study.yaml", "--cores", "2")
    study = Path(shutil.move("results/study", "study"))
    for folder in ("results", ".snakemake", study / "work", study / "logs", study / "figures"):
        shutil.rmtree(folder)
    for file in [study / "report.html", *study.glob("tables/*")]:
        if file.name not in ("metrics.csv", "summary.csv"):
            shutil.rmtree(file) if file.is_dir() else file.unlink()


if __name__ == "__main__":
    os.chdir(HERE)
    write_inputs()
    write_pickles()
    write_models()
    write_results(sys.argv[1])
