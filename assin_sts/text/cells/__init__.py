"""The one reader of amounts, dates and identifiers in cells."""


class UnsafeCell(ValueError):
    """A cell that would be misread in silence.

    Its argument is the code of the message that says why.
    """
