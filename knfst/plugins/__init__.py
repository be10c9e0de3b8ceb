"""Detectors that a config names by `class`: fitted, probed, and kept in a process of their own."""
