from core.models.answers import FirstAnswer

__all__ = ["FirstAnswer"]
