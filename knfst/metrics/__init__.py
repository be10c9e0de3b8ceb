"""How well scores tell novel rows from known ones."""
