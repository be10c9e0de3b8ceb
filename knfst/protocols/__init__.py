"""Which rows train a detector and which test it: the protocols, and the splits that they draw."""
