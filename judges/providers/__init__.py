"""Calling a model provider. Nothing here needs Django, and an SDK is imported only when it is first used."""
