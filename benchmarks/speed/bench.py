"""The servers, each started when a row first needs it."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks.speed.anchorgate import Anchorgate
from benchmarks.speed.phoenix import Phoenix, PhoenixInstallation
from config.database.embedded import EmbeddedPostgres
from tests.support.server import Installation


class Bench:
    def __init__(self, folder: Path, stack: ExitStack, *, has_peers: bool) -> None:
        self._folder, self._stack, self.has_peers = folder, stack, has_peers

    @cached_property
    def installation(self) -> Installation:
        """Past its first start."""
        installation = Installation(self._folder)
        with installation.serving():
            return installation

    @cached_property
    def anchorgate(self) -> Anchorgate:
        return Anchorgate(self._stack.enter_context(self.installation.serving()))

    @cached_property
    def phoenix_installation(self) -> PhoenixInstallation:
        folder = self._folder / "phoenix"
        postgres = EmbeddedPostgres(folder / "postgres")
        self._stack.enter_context(postgres.running())
        installation = PhoenixInstallation(folder, postgres)
        with installation.serving():
            return installation

    @cached_property
    def phoenix(self) -> Phoenix:
        return Phoenix(self.phoenix_installation, self._stack.enter_context(self.phoenix_installation.serving()))
