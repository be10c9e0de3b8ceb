datasets:
  - {name: parts, path: parts.csv, label: kind, id: serial, anomalies: [d]}
  - {name: notes, path: notes.csv, label: topic, text: note}
  - {name: photos, path: photos, features: [{name: hog, size: 32, cell: 8}]}
  - {name: embedded, path: photos, features: [dinov2]}
protocols: [multi_class]
methods:
  - knfst_complete
  - knfst
  - knn
  - {name: iforest, grid: {n_estimators: 10}}
  - {name: centroid, class: detectors.Centroid, grid: {order: [2, 1]}}
