"""Scalers and image descriptors."""
