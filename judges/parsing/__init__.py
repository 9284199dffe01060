"""Reading a score from a judge's reply."""

from judges.parsing.replies import read_score
from judges.parsing.spec import ParserSpec

__all__ = ["ParserSpec", "read_score"]
