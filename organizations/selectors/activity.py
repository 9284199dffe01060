"""The organization's log."""

from django.db import connection

from organizations.models import Organization

# Steps through the index from one kind to the next. DISTINCT would read the whole log.
KINDS = """
WITH RECURSIVE kinds AS (
    SELECT min(kind) AS kind FROM organizations_activity WHERE organization_id = %(organization)s
    UNION ALL
    SELECT (SELECT min(kind) FROM organizations_activity WHERE organization_id = %(organization)s AND kind > kinds.kind)
    FROM kinds WHERE kind IS NOT NULL
)
SELECT kind FROM kinds WHERE kind IS NOT NULL
"""


def activity_kinds(organization: Organization) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(KINDS, {"organization": organization.id})
        return [kind for (kind,) in cursor.fetchall()]
