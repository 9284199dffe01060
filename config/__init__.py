"""Settings, root URLs, the embedded PostgreSQL and process start-up."""
