name: study
seed: 3
datasets:
  - {name: parts, path: parts.csv, label: kind, id: serial}
  - {name: faults, path: parts.csv, label: kind, id: serial, anomalies: [d], features: [raw, pca]}
protocols:
  - {name: one_class, datasets: [parts], repeats: 1, normal_classes: [a, b]}
  - {name: multi_class, datasets: [parts], known_classes: 3, repeats: 2}
  - {name: anomaly, datasets: [faults], repeats: 2, contamination: 0.05, methods: [knfst, knn]}
methods:
  - knfst
  - {name: knfst_mirror, method: knfst, grid: {strategy: mirror, kernel: [rbf, laplacian]}}
  - {name: knfst_nystrom, grid: {n_landmarks: 20, width: [0.5, 1]}}
  - {name: knfst_local, grid: {n_neighbors: 15, width: [0.5, 1]}}
  - {name: kpca, grid: {n_components: [2, 8], gamma: [auto, 0.1]}}
  - {name: kpca_per_class, grid: {n_components: [2, 8]}}
  - {name: kpca_nystrom, grid: {n_landmarks: 20, n_components: 4, per_class: [false, true]}}
  - {name: ocsvm, grid: {per_class: [true, false]}}
  - {name: ovr_svm, grid: {C: [1, 10]}}
  - {name: gp_mean, grid: {per_class: [true, false]}}
  - {name: gp_variance, grid: {kernel: [rbf, poly]}}
  - {name: parzen, grid: {width: [0.0625, 1]}}
  - {name: knn, grid: {n_neighbors: [1, 5]}}
  - {name: lof, grid: {n_neighbors: [5, 20]}}
  - {name: iforest, grid: {n_estimators: 10, max_samples: [16, 256]}}
  - {name: mahalanobis, grid: {per_class: [true, false]}}
  - {name: pca, grid: {variance: [0.5, 0.9]}}
  - {name: envelope, class: sklearn.covariance.EllipticEnvelope}
figures: {formats: [png], dpi: 50, max_detailed: 1}
