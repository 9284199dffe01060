from judges.models import JudgeConfig
from organizations.models import Organization, TenantQuerySet


def judge_configs(organization: Organization) -> TenantQuerySet[JudgeConfig]:
    return JudgeConfig.objects.of(organization).select_related("created_by")
