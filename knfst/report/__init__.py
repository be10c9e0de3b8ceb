"""Tables, figures and the HTML page, all made from stored results."""
