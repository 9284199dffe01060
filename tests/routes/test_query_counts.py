from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.routes.growth import Size, grow
from tests.routes.reads import reader, reads
from tests.routes.world import furnish

# Every list gets longer and none fills its page, so that a query for each row would show.
SOME = Size(anchor_versions=2, mappings=4, runs=4, results_a_run=120, drift_checks=4, release_gates=2, others=2)


def query_counts(admin, ids):
    read, counts = reader(admin), {}
    for pattern, address in reads(admin, ids).items():
        with CaptureQueriesContext(connection) as queries:
            response = read(address)
        assert response.status_code in (200, 302, 405), address
        counts[pattern] = len(queries)
    return counts


def test_no_route_needs_more_queries_for_more_records(admin):
    ids = grow(admin, furnish(admin), SOME)
    before = query_counts(admin, ids)
    after = query_counts(admin, grow(admin, ids, SOME))

    assert {pattern: (count, after[pattern]) for pattern, count in before.items() if after[pattern] > count} == {}
