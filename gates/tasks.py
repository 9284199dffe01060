"""What a worker does for this app."""

from gates.services.labelling_desk import end_due_claims
from judges.tasks import chore

chore(end_due_claims)
