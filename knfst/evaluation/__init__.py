"""One method's grid on one split: its scores, and the choice among its points."""
