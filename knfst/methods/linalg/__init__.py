"""Factorisations and block-wise matrix work, with their memory and input checks."""
