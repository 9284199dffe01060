"""SQL that several guards share."""

from calibration.models.blocks import UNRESOLVED_BLOCK

BASELINE_IS_ANOTHER_RUN = """NEW.baseline_run_id IS NULL OR EXISTS (
    SELECT FROM scorers_run run JOIN scorers_run baseline USING (evaluation_id)
    WHERE run.id = NEW.run_id AND baseline.id = NEW.baseline_run_id
      AND coalesce(run.original_id, run.id) <> coalesce(baseline.original_id, baseline.id)
)"""


def is_trusted(mapping: str) -> str:
    """For a row of the mapping versions that the statement calls `mapping`."""
    blocked = UNRESOLVED_BLOCK.format(hash=f"{mapping}.mapping_hash")
    return f"{mapping}.status IN ('approved', 'superseded') AND NOT {blocked}"
