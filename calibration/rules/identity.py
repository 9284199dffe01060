"""What makes two mappings the same."""

from uuid import UUID

from calibration.stats.fit import Fit
from core.hashing import content_hash


def mapping_hash(fit: Fit, *, judge_hash: str, anchor_set_id: UUID, anchor_hash: str, score_scale_version: str) -> str:
    return content_hash(
        {
            "method": fit.parameters.method,
            "parameters": fit.parameters,
            "algorithmVersion": fit.algorithm_version,
            "judgeConfigHash": judge_hash,
            "calibrationSetId": anchor_set_id,
            "anchorContentHash": anchor_hash,
            "scoreScaleVersion": score_scale_version,
        }
    )
