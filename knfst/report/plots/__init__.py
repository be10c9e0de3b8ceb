"""The kinds of figure, each described from stored results and drawn on demand."""
