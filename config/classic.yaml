# Six classic datasets, downloaded once. Official train/test divisions are kept.
name: classic

datasets: [mnist, fashion_mnist, usps, letter, pendigits, satellite]

protocols:
  - {name: one_class, max_train: 1000, max_test: 2000, repeats: 1}
  - name: multi_class
    known_classes: 5
    min_novel_classes: 2 # so satellite, with six classes, has four known
    train_per_class: 100
    max_test: 2000
    repeats: 10
