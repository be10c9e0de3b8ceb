"""The error for faults that the user can mend."""


class InputError(ValueError):
    """A fault in a config, a data file or a results folder; the workflow shows only its message."""
