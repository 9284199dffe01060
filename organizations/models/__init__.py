from organizations.models.activity import Activity
from organizations.models.attempts import AttemptCount
from organizations.models.keys import ApiKey
from organizations.models.people import Membership, Organization, ScopeGrant, User
from organizations.models.reviews import Decision, Review
from organizations.models.tenancy import BulkEvidence, Evidence, TenantModel, TenantQuerySet, UuidEvidence

__all__ = [
    "Activity",
    "ApiKey",
    "AttemptCount",
    "BulkEvidence",
    "Decision",
    "Evidence",
    "Membership",
    "Organization",
    "Review",
    "ScopeGrant",
    "TenantModel",
    "TenantQuerySet",
    "User",
    "UuidEvidence",
]
