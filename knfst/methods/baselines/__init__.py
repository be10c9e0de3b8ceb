"""The detectors that KNFST is compared with. Only those that need scikit-learn import it."""
