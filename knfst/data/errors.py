"""The error for a file that cannot be read as it stands."""

from knfst.errors import InputError


class ReadError(InputError):
    """The `advice` names a dataset's keys, so a caller that has no such keys gives its own."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".strip()
