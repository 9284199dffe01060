"""The records that a decision rests on, from the decision back to the people who approved its anchors."""

from collections.abc import Sequence
from typing import NamedTuple

from django.template.loader import render_to_string


class ChainLink(NamedTuple):
    kind: str
    title: str
    detail: str = ""
    url: str = ""
    state: str = ""


def evidence_chain(links: Sequence[ChainLink]) -> str:
    return render_to_string("components/chain.html", {"links": links})
