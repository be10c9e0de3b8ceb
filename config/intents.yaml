# Queries to an assistant that fit none of its known intents. minilm needs the extra `deep`.
name: intents
reference: knfst_complete

datasets:
  - {name: clinc150, features: [minilm, tfidf]}
  - {name: banking77, features: [minilm, tfidf]}

protocols:
  - name: out_of_scope # every intent is known, and the out-of-scope test queries are novel
    protocol: multi_class
    datasets: [clinc150]
    known_classes: 150
    train_per_class: 25
    max_test: null
    repeats: 3
  - name: half_known # about 40 queries for each of 38 intents
    protocol: multi_class
    datasets: [banking77]
    max_train: 1520
    max_test: null
    repeats: 3

methods:
  - knfst
  - knfst_complete
  - knn
  - {name: mahalanobis, features: [minilm]}
  - {name: relative_mahalanobis, features: [minilm]}
  - {name: msp, features: [minilm]}
  - {name: kcm, features: [minilm]}
