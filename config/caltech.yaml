# The outline of the KNFST paper's experiment. Caltech-256 is a download of 1.2 GB.
name: caltech

datasets:
  # For Caltech-101 write `dataset: caltech101`. For your own copy of either, add `path:`.
  - {name: caltech, dataset: caltech256, features: [bow, hog, {name: dinov2, crop: true}]}

protocols:
  - {name: known_5, protocol: multi_class, known_classes: 5, train_fraction: 0.5, repeats: 10}
  - {name: known_10, protocol: multi_class, known_classes: 10, train_fraction: 0.5, repeats: 10}

methods:
  - knfst
  - {name: knfst_hik, method: knfst, features: [bow, hog], grid: {kernel: hik}}
  - name: knfst_exphik
    method: knfst
    features: [bow, hog]
    grid: {kernel: exphik, width: [0.25, 0.5, 1, 2, 4]}
  - kpca_per_class
  - ovr_svm
  - gp_variance
  - knn
