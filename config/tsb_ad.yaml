# Series of TSB-AD (Liu and Paparrizos 2024), from your own copy in the folder TSB-AD-U.
# Each series trains on the first rows that its name counts. The metrics cover its other rows.
name: tsb_ad
reference: knfst_complete

datasets:
  - {name: tsb_ad, path: TSB-AD-U/*.csv, label: Label, anomalies: [1], ordered: true, features: [window]}

protocols:
  - {name: each_run, train_rows: 'tr_(\d+)', max_train: null}

methods:
  - knfst_complete
  - {name: knn, grid: {n_neighbors: 5}}
  - {name: mahalanobis, grid: {shrinkage: 0.1}}
