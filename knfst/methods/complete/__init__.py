"""Complete KNFST, this project's variant: a row's distance inside and outside the training span."""
