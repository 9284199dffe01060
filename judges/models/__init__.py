from judges.models.calls import JudgeCall
from judges.models.configs import JudgeConfig
from judges.models.jobs import ACTIVE, Job, JobStatus
from judges.models.providers import Provider, ProviderKind

__all__ = ["ACTIVE", "Job", "JobStatus", "JudgeCall", "JudgeConfig", "Provider", "ProviderKind"]
