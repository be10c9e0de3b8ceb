"""Splits, grids, selection, metrics and statistics."""
