"""Whether a mapping has an unresolved drift block, in the one form that queries and guards share."""

from django.db import models

# Drift belongs to the hash, so a refit that comes out the same inherits a block. Each maximum is one step into an
# index, whereas the planner may turn an EXISTS into a join with every block that there is.
UNRESOLVED_BLOCK = """((
    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event
    WHERE event.mapping_hash = {hash} AND event.status = 'block'
) > (
    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = {hash}
))"""


class HasUnresolvedBlock(models.Func):
    """`HasUnresolvedBlock("mapping_hash")`, or the path to a related mapping's hash."""

    template = UNRESOLVED_BLOCK.format(hash="%(expressions)s")
    output_field = models.BooleanField()
