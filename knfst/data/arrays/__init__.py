"""Reading NumPy and MATLAB files."""
