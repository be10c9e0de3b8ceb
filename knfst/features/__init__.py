"""What turns a dataset's rows, images or texts into the matrix that a method sees."""
