"""Judges, providers, jobs and their calls in the admin."""

from django.contrib import admin
from django.http import HttpRequest

from judges import models
from organizations.admin.base import TenantAdmin
from organizations.admin.site import site


@admin.register(models.JudgeConfig, site=site)
class JudgeConfigAdmin(TenantAdmin):
    list_display = ("provider", "model", "config_hash", "created_by", "created_at")
    search_fields = ("name", "model")


@admin.register(models.Provider, site=site)
class ProviderAdmin(TenantAdmin):
    about = "The server's operator adds these, with `anchorgate manage add_provider`."
    list_display = ("kind", "concurrency", "timeout_seconds")
    # The operator's business, and an address may hold a password.
    exclude = ("base_url", "key_env")
    ordering = ("name",)


@admin.register(models.Job, site=site)
class JobAdmin(TenantAdmin):
    list_display = ("status", "done", "total", "created_by", "created_at")
    list_filter = ("status",)
    exclude = ("request", "task_id", "lease")


@admin.register(models.JudgeCall, site=site)
class JudgeCallAdmin(TenantAdmin):
    list_display = ("judge_config", "case_key", "status", "raw_score", "served_model", "created_at")
    parents = ("job",)

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        """A job's calls are indexed by their position, and there may be half a million."""
        return ("position",) if "job" in request.GET else self.ordering
