from collections.abc import Iterator
from contextlib import contextmanager

from config.database.addresses import Addresses, embedded_postgres, outside_address
from config.database.embedded import OWNER, SERVING_ROLE
from config.database.outside import outside_addresses


@contextmanager
def open_database() -> Iterator[Addresses]:
    """This installation's database, kept running meanwhile if it is the embedded one."""
    if url := outside_address():
        yield outside_addresses(url)
        return
    postgres = embedded_postgres()
    with postgres.running():
        postgres.create_database()
        yield Addresses(owner=postgres.conninfo(OWNER), serving=postgres.conninfo(SERVING_ROLE))
