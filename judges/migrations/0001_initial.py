import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.fields
import core.guards
import judges.parsing.spec


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("organizations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=20)),
                ("title", models.TextField()),
                ("subject_id", models.CharField(help_text="The anchor version, mapping or evaluation.", max_length=36)),
                ("request", core.fields.StructField(editable=False, null=True)),
                ("total", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("done", models.PositiveIntegerField(default=0)),
                ("unscored", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "round",
                    models.PositiveIntegerField(
                        default=1, help_text="Each time that the job is tried again is a new round."
                    ),
                ),
                ("task_id", models.BigIntegerField(editable=False, null=True)),
                ("lease", models.UUIDField(editable=False, null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("result_id", core.fields.StructField(null=True)),
                ("result_path", models.CharField(blank=True, max_length=200)),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization", "subject_id", "-created_at"], name="jobs_by_subject"),
                    models.Index(
                        condition=models.Q(("status__in", ("queued", "running"))),
                        fields=["created_at"],
                        name="active_jobs",
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_job"),
                ],
                "constraints": [
                    core.guards.Requires(
                        condition="TG_OP = 'UPDATE' AND OLD.status <> 'succeeded'",
                        message="a job is never deleted, and one that has succeeded never changes",
                        name="judges_job_succeeds_once",
                        on="UPDATE OR DELETE",
                    ),
                    models.UniqueConstraint(fields=("organization", "id"), name="judges_job_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="judges_job_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="JudgeConfig",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=200)),
                ("prompt_template", models.TextField()),
                ("provider", models.CharField(blank=True, max_length=200)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("settings", core.fields.StructField()),
                ("score_scale", core.fields.StructField()),
                ("parser", core.fields.StructField(default=judges.parsing.spec.ParserSpec)),
                ("config_hash", models.CharField(max_length=64)),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
            ],
            options={
                "verbose_name": "judge configuration",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_judgeconfig")],
                "constraints": [
                    core.guards.Refuses(name="judges_judgeconfig_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="judges_judgeconfig_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="judges_judgeconfig_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="JudgeCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("case_key", models.TextField(blank=True)),
                ("position", models.PositiveIntegerField(default=0)),
                ("round", models.PositiveIntegerField(default=1)),
                ("result_id", models.BigIntegerField(null=True)),
                ("input", core.fields.StructField(null=True)),
                ("output", models.TextField(null=True)),
                ("metadata", core.fields.StructField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("ok", "ok"), ("malformed", "malformed"), ("timeout", "timeout"), ("error", "error")],
                        max_length=10,
                    ),
                ),
                ("score", models.FloatField(null=True)),
                ("raw_score", models.FloatField(null=True)),
                ("cause", models.CharField(blank=True, max_length=20)),
                ("detail", models.TextField(blank=True)),
                ("reply", models.TextField(blank=True)),
                ("served_model", models.TextField(blank=True)),
                ("fingerprint", models.TextField(blank=True)),
                ("input_tokens", models.PositiveIntegerField(null=True)),
                ("output_tokens", models.PositiveIntegerField(null=True)),
                ("latency_ms", models.PositiveIntegerField()),
                ("attempts", models.PositiveSmallIntegerField()),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="judges.job",
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
                (
                    "judge_config",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judges.judgeconfig",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("job", None)),
                        fields=["organization", "-created_at", "-id"],
                        name="single_calls",
                    ),
                    models.Index(
                        condition=models.Q(("job", None)),
                        fields=["judge_config", "-created_at", "-id"],
                        name="single_calls_by_judge",
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_judgecall"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("job", "position", "round"), name="one_call_a_round"),
                    models.UniqueConstraint(
                        condition=models.Q(("status__in", ("ok", "malformed"))),
                        fields=("job", "position"),
                        name="one_answer_a_case",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("raw_score__isnull", False),
                                ("raw_score__range", (0, 100)),
                                ("score__isnull", False),
                                ("status", "ok"),
                            ),
                            models.Q(
                                ("raw_score", None), ("score", None), ("status__in", ["malformed", "timeout", "error"])
                            ),
                            _connector="OR",
                        ),
                        name="only_an_ok_call_has_a_score",
                    ),
                    core.guards.Refuses(name="judges_judgecall_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="judges_judgecall_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="judges_judgecall_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="judge_config_id",
                        name="judges_judgecall_judge_config_tenant",
                        target="judges_judgeconfig",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="job_id", name="judges_judgecall_job_tenant", target="judges_job", target_column="id"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Provider",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("openai", "OpenAI-compatible"), ("anthropic", "Anthropic")], max_length=20
                    ),
                ),
                ("base_url", models.CharField(max_length=2000)),
                ("key_env", models.CharField(blank=True, max_length=200)),
                ("concurrency", models.PositiveSmallIntegerField()),
                ("timeout_seconds", models.FloatField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("organization", "name"), name="one_provider_a_name")],
            },
        ),
    ]
