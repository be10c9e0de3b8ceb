name: study
seed: 3
false_alarm_rate: 0.1
reference: knfst_complete
datasets:
  - {name: parts, path: parts.csv, label: kind, id: serial}
  - {name: faults, path: parts.csv, label: kind, id: serial, anomalies: [d], features: [raw, pca]}
  - {name: notes, path: notes.csv, label: topic, text: note}
  - {name: photos, path: photos, features: [{name: hog, size: 32, cell: 8}]}
protocols:
  - {name: one_class, datasets: [notes, photos], repeats: 1, methods: [knfst_complete, knn]}
  - {name: multi_class, datasets: [parts], known_classes: 3, repeats: 2}
  - name: curve
    protocol: anomaly
    datasets: [faults]
    repeats: 2
    max_train: [20, 40]
    methods: [knfst_complete, knn]
methods:
  - {name: knfst_complete, title: Complete KNFST}
  - {name: knfst, grid: {width: [0.25, 1]}}
  - {name: knn, grid: {n_neighbors: [1, 5]}}
  - {name: iforest, grid: {n_estimators: 10, max_samples: [16, 256]}}
  - {name: relative_mahalanobis, grid: {shrinkage: 0.1}}
  - {name: msp, grid: {C: 1}}
  - {name: centroid, class: detectors.Centroid, grid: {order: [2, 1]}}
figures: {formats: [png], dpi: 50, max_detailed: 1}
