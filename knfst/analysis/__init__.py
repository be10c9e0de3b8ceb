"""Statistics, standings and the winner of a finished run. Nothing here draws or fits."""
