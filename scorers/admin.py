"""Scorers, runs and results in the admin."""

from django.contrib import admin

from organizations.admin.base import BulkAdmin, TenantAdmin
from organizations.admin.site import site
from scorers import models


@admin.register(models.Evaluation, site=site)
class EvaluationAdmin(TenantAdmin):
    list_display = ("created_by", "created_at")
    search_fields = ("name",)


@admin.register(models.Run, site=site)
class RunAdmin(TenantAdmin):
    list_display = ("evaluation", "result_count", "failed_count", "created_by", "created_at")
    search_fields = ("label",)
    parents = ("evaluation",)


@admin.register(models.Scoring, site=site)
class ScoringAdmin(TenantAdmin):
    about = "One judge's results under one lineage: a metric of a run, or a single result outside any run."
    list_display = ("run", "judge", "mapping", "result_count", "failed_count", "created_at")
    parents = ("run",)


@admin.register(models.Result, site=site)
class ResultAdmin(BulkAdmin):
    list_display = ("status", "raw_score", "normalized_score", "human_scale_score")
    ordering = ("case_key",)
    parents = ("scoring",)


@admin.register(models.Case, site=site)
class CaseAdmin(BulkAdmin):
    list_display = ("output",)
    ordering = ("case_key",)
    parents = ("run",)


@admin.register(models.ReleaseArtifact, site=site)
class ReleaseArtifactAdmin(TenantAdmin):
    list_display = ("run", "created_by", "created_at")
    search_fields = ("name", "version")


@admin.register(models.Scorer, site=site)
class ScorerAdmin(TenantAdmin):
    list_display = ("key", "created_by", "created_at")
    search_fields = ("name", "key")


@admin.register(models.ScorerVersion, site=site)
class ScorerVersionAdmin(TenantAdmin):
    list_display = ("judge", "definition_hash", "created_by", "created_at")
    list_select_related = ("scorer",)
    parents = ("scorer",)


@admin.register(models.Binding, site=site)
class BindingAdmin(TenantAdmin):
    list_display = ("scorer_version", "mapping", "self_reviewed", "created_by", "created_at")
    list_select_related = ("scorer_version__scorer",)
    parents = ("scorer_version",)
