"""Rows that are ordered in time: their runs, and the events in them."""
