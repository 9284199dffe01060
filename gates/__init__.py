"""Release gates, thresholds, verdicts, spot checks and trends."""
