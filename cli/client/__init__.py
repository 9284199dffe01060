"""The commands that work on files and talk to a server. They load nothing heavy until one of them runs."""

from cli.client import anchors, approvals, bundles, gate, judge, mappings, read  # noqa: F401
from cli.client.commands import app

__all__ = ["app"]
