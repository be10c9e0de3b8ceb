"""Each benchmarked method as a function from a fold and a grid point to scores."""
