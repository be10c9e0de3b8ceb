"""What all methods share: a method is `fit(training, **params)`, which gives a `Model`.

The benchmark, the estimators and deployment all call these functions. Per-class models, landmarks,
selection and the threshold are written here, once.
"""
