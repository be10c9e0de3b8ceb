# The 37 ADBench sets, each ranked against itself without labels, as most ADBench papers do.
# This is no held-out test. Duplicates stay, and larger sets are sampled twice.
name: adbench_self_ranking
reference: trimmed_residual

protocols:
  - {name: self_ranking, max_train: 1500}

# One point each, since nothing can be selected without labels.
methods:
  - trimmed_residual
  - {name: iforest, grid: {max_samples: 256}}
  - ecod
  - {name: lof, grid: {n_neighbors: 20}}
  - {name: knn, grid: {n_neighbors: 5}}
  - {name: knn_20, method: knn, grid: {n_neighbors: 20}}
  - knfst_complete

datasets:
  - adbench_annthyroid
  - adbench_breastw
  - adbench_campaign
  - adbench_cardio
  - adbench_cardiotocography
  - adbench_fault
  - adbench_glass
  - adbench_hepatitis
  - adbench_internetads
  - adbench_ionosphere
  - adbench_landsat
  - adbench_letter
  - adbench_lymphography
  - adbench_mammography
  - adbench_mnist
  - adbench_musk
  - adbench_optdigits
  - adbench_pageblocks
  - adbench_pendigits
  - adbench_pima
  - adbench_satellite
  - adbench_satimage_2
  - adbench_shuttle
  - adbench_skin
  - adbench_smtp
  - adbench_spambase
  - adbench_stamps
  - adbench_thyroid
  - adbench_vertebral
  - adbench_vowels
  - adbench_waveform
  - adbench_wbc
  - adbench_wdbc
  - adbench_wilt
  - adbench_wine
  - adbench_wpbc
  - adbench_yeast
