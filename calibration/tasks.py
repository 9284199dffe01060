"""What a worker does for this app."""

from calibration.services.schedules import start_due_checks
from calibration.services.uploads import delete_old_uploads
from judges.tasks import chore

chore(start_due_checks)
chore(delete_old_uploads)
