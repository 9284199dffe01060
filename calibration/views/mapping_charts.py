"""A mapping in pictures."""

from calibration.models import AnchorVersion, MappingVersion
from calibration.selectors.anchors import human_scores
from core.ui import charts


def curve_over_anchors(mapping: MappingVersion, earlier: MappingVersion | None) -> str:
    scores = zip(*human_scores(mapping.anchor_version), mapping.calibration_run.outcomes[0], strict=True)
    return charts.curve_chart(
        [_curve(version) for version in (mapping, earlier) if version],
        [charts.AnchorDot(key, raw, human) for key, human, raw in scores if not isinstance(raw, str)],
        boundary=mapping.anchor_version.decision_boundary,
    )


def _curve(mapping: MappingVersion) -> charts.Curve:
    curve = mapping.fit.curve
    return charts.Curve(str(mapping), list(zip(curve.raw, curve.human, strict=True)))


def lineage(mapping: MappingVersion) -> str:
    judge, anchors = mapping.judge, mapping.anchor_version
    return charts.evidence_chain(
        [
            charts.ChainLink("Mapping", str(mapping), _reviewed(mapping), state=mapping.status),
            charts.ChainLink("Judge", judge.name, judge.model or "Runs elsewhere", judge.get_absolute_url()),
            charts.ChainLink("Anchors", str(anchors), _reviewed(anchors), anchors.get_absolute_url(), anchors.status),
        ]
    )


def _reviewed(version: AnchorVersion | MappingVersion) -> str:
    if (review := getattr(version, "review", None)) is None:
        return "Not reviewed yet"
    return f"{review.decision.capitalize()} by {review.created_by.email}" + (" (self-reviewed)" * review.self_reviewed)
