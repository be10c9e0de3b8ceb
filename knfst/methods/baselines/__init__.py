"""Each benchmarked method as a function from a fold and a grid point to scores.

Importing scikit-learn takes two seconds of every job, so only the functions that need it do.
"""
