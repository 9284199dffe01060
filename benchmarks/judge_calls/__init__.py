"""How close a job comes to the provider's own limit. Run it with `python -m benchmarks.judge_calls`."""
