"""A run's tables, as files and for the page."""
