# The 37 ADBench sets, trained on normal rows only. Repeated rows are removed first.
name: adbench

protocols:
  # The cap on rows: at most 1,000 train, and about 3,000 are tested.
  - {name: anomaly, repeats: 3, max_train: 1000, max_test: 3000}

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
