"""The job queue."""

from config.settings.environment import env

WORKER_JOBS = env.int("ANCHORGATE_WORKER_JOBS", default=4)

# The modules that define kinds of job, and chores.
PROCRASTINATE_IMPORT_PATHS = [
    "calibration.services.jobs",
    "calibration.services.schedules",
    "scorers.services.jobs",
]
