"""The dataset catalogue, downloads and readers."""
