"""The classic kernel PCA experiments: component contours and de-noising."""
