from judges.models.configs import JudgeConfig

__all__ = ["JudgeConfig"]
