# Open-set MNIST from pixels: all training rows of six digits, all 10,000 test rows.
# Parameters are fixed beforehand. An exact fit holds a matrix of about 10 GB.
name: openset
splits_per_job: 1

datasets: [mnist]

protocols:
  - name: open_set
    protocol: multi_class
    max_train: null
    max_test: null
    class_sets:
      - [2, 4, 5, 9, 8, 3]
      - [3, 2, 6, 9, 4, 0]
      - [5, 8, 3, 2, 4, 6]
      - [3, 7, 8, 4, 0, 5]
      - [6, 3, 4, 9, 8, 2]

methods:
  - {name: knfst, grid: {width: 0.3333}, threads: 8}
  - {name: knfst_nystrom, grid: {width: 0.3333, n_landmarks: 2000}}
  - {name: knfst_local, grid: {width: 0.3333, n_neighbors: 100}}
  - {name: kpca_nystrom, grid: {width: 0.3333, n_landmarks: 2000}}
