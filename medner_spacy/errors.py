"""The error that users see as a message, without a traceback."""


class MednerError(ValueError):
    """Something the user can put right. The message names the cause and, if known, the fix."""
