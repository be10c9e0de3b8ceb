# One-class and open-set digits and garments, from pixels and from the feature `gradients`.
# Every method gets both, at one point that is fixed beforehand.
name: gradients
reference: knfst_complete

datasets:
  - {name: mnist, features: [raw, gradients]}
  - {name: fashion_mnist, features: [raw, gradients]}

protocols:
  - name: one_class
    repeats: 1
    max_train: 1000
    methods: [knfst, knfst_complete, kpca, gp_variance, ocsvm, knn, lof, kcm]
  - name: open_set # all training rows of six digits, and all 10,000 test rows
    protocol: multi_class
    datasets: [mnist]
    max_train: null
    max_test: null
    class_sets:
      - [2, 4, 5, 9, 8, 3]
      - [3, 2, 6, 9, 4, 0]
      - [5, 8, 3, 2, 4, 6]
      - [3, 7, 8, 4, 0, 5]
      - [6, 3, 4, 9, 8, 2]
    methods: [knfst_nystrom, knfst_complete_landmarks, knn, relative_mahalanobis, msp, kcm]

methods:
  - {name: knfst, grid: {}}
  - {name: knfst_nystrom, grid: {}}
  - knfst_complete
  - {name: knfst_complete_landmarks, method: knfst_complete, grid: {kernels: rbf, n_landmarks: 2000}}
  - {name: kpca, grid: {}}
  - {name: gp_variance, grid: {}}
  - {name: ocsvm, grid: {}}
  - {name: knn, grid: {}}
  - {name: lof, grid: {}}
  - {name: relative_mahalanobis, grid: {}}
  - {name: msp, grid: {}}
  - {name: kcm, grid: {}}
