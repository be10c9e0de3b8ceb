"""Reading tables: from a file to cells, and from cells to columns of numbers and categories."""
