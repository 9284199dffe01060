from django.db import models


class AttemptCount(models.Model):
    """The table of Django's database cache, which holds the sign-in limits. A model, so that migrations create it."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
