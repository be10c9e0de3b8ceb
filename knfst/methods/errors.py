"""The error for data that a model cannot be fitted to."""


class FitError(ValueError):
    """These rows admit no model with these parameters.

    The benchmark records it as a failed grid point. Any other exception is a bug, and stops a run.
    """
