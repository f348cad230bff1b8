"""Text on its way to a terminal."""

import sys


def printable(text: str) -> str:
    """Names come from files and radios: keep them on one line, and their control codes inert."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def complain(problem: Exception | str) -> None:
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}"
    print(f"tenpast: {printable(str(problem))}", file=sys.stderr)
