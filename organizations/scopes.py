"""Roles and the scopes that each starts with."""

from django.db import models


class Scope(models.TextChoices):
    EVAL_READ = "eval:read", "Read the workspace"
    EVAL_WRITE = "eval:write", "Create anchors, judges and labels"
    RUNS_WRITE = "runs:write", "Fit mappings, record runs and drift, evaluate gates"
    SCORER_PUBLISH = "scorer:publish", "Approve and reject"


class Role(models.TextChoices):
    VIEWER = "viewer"
    MEMBER = "member"
    ADMIN = "admin"


ROLE_SCOPES = {
    Role.VIEWER: frozenset({Scope.EVAL_READ}),
    Role.MEMBER: frozenset({Scope.EVAL_READ, Scope.EVAL_WRITE, Scope.RUNS_WRITE}),
    Role.ADMIN: frozenset(Scope),
}
