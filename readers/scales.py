"""A declared score scale, and the one conversion from it to 0 to 100."""

import math

import msgspec


class OffScaleError(ValueError):
    """A value that the declared scale does not contain."""


class Scale(msgspec.Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    min: float = 0.0
    max: float = 100.0
    higher_is_better: bool = True
    labels: dict[str, float] = {}

    def __post_init__(self) -> None:
        if not (math.isfinite(self.max - self.min) and self.min < self.max):
            raise ValueError("a scale needs a finite min below its max")
        if len({word.strip().casefold() for word in self.labels}) < len(self.labels):
            raise ValueError("two labels of the scale differ only in case or spacing")
        for word, value in self.labels.items():
            if not self.min <= value <= self.max:
                raise ValueError(f"the label '{word}' has the value {value:g}, which is off the scale {self}")

    def __str__(self) -> str:
        return f"{self.min:g} to {self.max:g}" + ("" if self.higher_is_better else ", lower is better")

    def value_of(self, score: float | str) -> float:
        """The number that a score or a label stands for on this scale."""
        if isinstance(score, str):
            wanted = score.strip().casefold()
            for word, value in self.labels.items():
                if word.strip().casefold() == wanted:
                    return value
            known = f"its labels are {', '.join(self.labels)}" if self.labels else "it takes numbers only"
            raise OffScaleError(f"the text '{score[:40]}' is not a score on the scale {self}: {known}")
        if not self.min <= score <= self.max:
            raise OffScaleError(f"{score:g} is off the scale {self}")
        return score

    def to_raw(self, score: float | str) -> float:
        """The score on 0 to 100, where higher is better. A value off the scale is refused, never clamped."""
        value = self.value_of(score)
        distance = value - self.min if self.higher_is_better else self.max - value
        # Rounding makes 0.07 on 0 to 1 the same number as a raw 7, so that both hash alike.
        return round(distance / (self.max - self.min) * 100, 10)
