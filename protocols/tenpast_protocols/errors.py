"""Errors whose message is one line, fit to show to the person who supplied the input."""


class TenpastError(Exception):
    """The root of every error that Tenpast raises on purpose."""


class InkError(TenpastError, ValueError):
    """Ink, or a file of it, is malformed or past a limit."""


class ModelError(TenpastError):
    """A model file can't be used."""
