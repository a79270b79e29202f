"""The error that users are meant to read."""


class NwplotError(ValueError):
    """Bad input or usage. The message gives the cause, the place and the remedy."""
