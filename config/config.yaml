# The default run: scikit-learn's bundled data, no network. README.md here lists every key.
name: quick # outputs go to results/quick/
seed: 0

datasets: # `knfst list` shows the catalogue
  - digits
  - wine
  - breast_cancer
  # - {name: line3, path: data/line3.csv, label: defect}
  # - {name: photos, path: data/photos, features: [hog, dinov2]}

protocols:
  - {name: one_class, repeats: 2} # each class in turn is the only known one
  - {name: multi_class, repeats: 5} # half of the classes are known

methods: # each with its default grid
  - knfst
  - knfst_complete # this project's variant; it has one point, and needs no tuning
  - kpca
  - kpca_per_class
  - ocsvm
  - ovr_svm
  - gp_mean
  - gp_variance
  - parzen
  - knn
  - lof
  - iforest
  - mahalanobis
  - pca
  # - {name: knfst_hist, method: knfst, grid: {kernel: [hik, exphik], alpha: [0, 0.01]}}
  # - {name: ecod, class: pyod.models.ecod.ECOD}

experiments: # kernel PCA's classic figures
  - contours
  - landscape
  - toy_denoising
  - digit_denoising
