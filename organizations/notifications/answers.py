from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    """What came of one attempt. After a `final` one, trying again would not help."""

    text: str
    delivered: bool = False
    final: bool = False
