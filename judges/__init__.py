"""Judge configurations, provider calls and reply parsing."""
