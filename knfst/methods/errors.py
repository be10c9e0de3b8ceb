"""The errors for data that a model cannot be fitted to."""


class FitError(ValueError):
    """These rows admit no model with these parameters.

    The benchmark records it as a failed grid point. Any other exception is a bug, and stops a run.
    """


class TooLarge(MemoryError):
    """`need` says what would not fit in memory, and `advice` what a user of the library can do."""

    def __init__(self, need: str, advice: str) -> None:
        super().__init__(need, advice)
        self.need, self.advice = need, advice

    def __str__(self) -> str:
        return f"{self.need}. {self.advice}"
