# Six classic datasets, downloaded once. Official train/test divisions are kept.
name: classic

datasets: [mnist, fashion_mnist, usps, letter, pendigits, satellite]

protocols:
  - {name: one_class, train_per_class: 400, max_test: 2000, repeats: 1}
  - name: multi_class
    datasets: [mnist, fashion_mnist, usps, letter, pendigits]
    known_classes: 5
    train_per_class: 100
    max_test: 2000
    repeats: 8
  - name: multi_class_4 # satellite has only six classes
    protocol: multi_class
    datasets: [satellite]
    known_classes: 4
    train_per_class: 100
    max_test: 2000
    repeats: 8
