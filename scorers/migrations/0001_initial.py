import uuid

import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.comparison
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.fields
import core.guards
import scorers.models.guards


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("calibration", "0001_initial"),
        ("judges", "0001_initial"),
        ("organizations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
                ("type", models.CharField(blank=True, max_length=200)),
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
                    models.Index(fields=["organization", "name"], name="evaluation_by_name"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_evaluation"),
                ],
                "constraints": [
                    core.guards.Refuses(name="scorers_evaluation_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_evaluation_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_evaluation_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("label", models.CharField(blank=True, max_length=200)),
                ("metric_count", models.PositiveIntegerField(default=0)),
                ("result_count", models.PositiveIntegerField(default=0)),
                ("failed_count", models.PositiveIntegerField(default=0)),
                ("case_count", models.PositiveIntegerField(default=0)),
                ("has_text", models.BooleanField(default=False)),
                ("text_count", models.PositiveIntegerField(default=0)),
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
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="scorers.evaluation",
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
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recalibrations",
                        to="scorers.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["evaluation", "-created_at", "-id"], name="run_newest_in_evaluation"),
                    models.Index(
                        models.F("evaluation"),
                        models.F("label"),
                        django.db.models.functions.comparison.Coalesce(
                            "original_id", "id", output_field=models.BigIntegerField()
                        ),
                        models.F("id"),
                        name="run_by_label",
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_run"),
                ],
                "constraints": [
                    core.guards.Requires(
                        condition="NEW.original_id IS NULL OR EXISTS (\n                    SELECT FROM scorers_run\n                    WHERE id = NEW.original_id AND evaluation_id = NEW.evaluation_id AND original_id IS NULL\n                )",
                        message="a recalibration belongs to the evaluation of the imported run that it repeats",
                        name="run_recalibrates_an_imported_run",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="scorers_run_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_run_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_run_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="evaluation_id",
                        name="scorers_run_evaluation_tenant",
                        target="scorers_evaluation",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="original_id",
                        name="scorers_run_original_tenant",
                        target="scorers_run",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReleaseArtifact",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("version", models.CharField(max_length=200)),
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
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="artifacts",
                        to="scorers.run",
                    ),
                ),
            ],
            options={
                "verbose_name": "release artifact version",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_releaseartifact")],
                "constraints": [
                    core.guards.Refuses(name="scorers_releaseartifact_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_releaseartifact_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_releaseartifact_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id",
                        name="scorers_releaseartifact_run_tenant",
                        target="scorers_run",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("case_key", models.CharField(db_collation="C", max_length=500)),
                ("input", core.fields.StructField(null=True)),
                ("output", models.TextField(null=True)),
                ("expected_output", models.TextField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="scorers.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "case_key"), name="one_case_a_key"),
                    core.guards.PartOf(
                        column="run_id", count_column="text_count", name="case_is_part_of_run", parent="scorers_run"
                    ),
                    core.guards.Refuses(name="scorers_case_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Scorer",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=200)),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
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
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_scorer")],
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "key"), name="one_scorer_a_key"),
                    core.guards.Refuses(name="scorers_scorer_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_scorer_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_scorer_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ScorerVersion",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField()),
                ("score_scale", core.fields.StructField()),
                ("definition_hash", models.CharField(max_length=64)),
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
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="judges.judgeconfig"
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
                    "scorer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="scorers.scorer",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_scorerversion")],
                "constraints": [
                    models.UniqueConstraint(fields=("scorer", "version"), name="one_scorer_version_a_number"),
                    core.guards.Refuses(name="scorers_scorerversion_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_scorerversion_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_scorerversion_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="scorer_id",
                        name="scorers_scorerversion_scorer_tenant",
                        target="scorers_scorer",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="judge_id",
                        name="scorers_scorerversion_judge_tenant",
                        target="judges_judgeconfig",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Binding",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("sequence", models.PositiveIntegerField()),
                ("rationale", models.TextField(blank=True)),
                ("self_reviewed", models.BooleanField(default=False)),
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
                    "mapping",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bindings",
                        to="calibration.mappingversion",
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
                    "scorer_version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bindings",
                        to="scorers.scorerversion",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_binding")],
                "constraints": [
                    models.UniqueConstraint(fields=("scorer_version", "sequence"), name="one_binding_a_place"),
                    core.guards.Requires(
                        condition="NEW.mapping_id IS NULL OR EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n) AND EXISTS (\n                    SELECT FROM calibration_mappingversion mapping\n                    JOIN scorers_scorerversion version ON version.judge_id = mapping.judge_id\n                    WHERE mapping.id = NEW.mapping_id AND version.id = NEW.scorer_version_id\n                      AND mapping.status = 'approved' AND NOT ((\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event\n    WHERE event.mapping_hash = mapping.mapping_hash AND event.status = 'block'\n) > (\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = mapping.mapping_hash\n))\n                )",
                        message="an admin binds a scorer version to an approved mapping of its judge, without blocking drift",
                        name="binding_rests_on_approved_mapping",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="scorers_binding_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_binding_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_binding_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="scorer_version_id",
                        name="scorers_binding_scorer_version_tenant",
                        target="scorers_scorerversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="mapping_id",
                        name="scorers_binding_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Scoring",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("evaluation_id", models.BigIntegerField(null=True)),
                ("key", models.CharField(blank=True, max_length=200)),
                ("judge_hash", models.CharField(max_length=64)),
                ("score_scale", core.fields.StructField()),
                ("scorer_id", models.UUIDField(null=True)),
                ("mapping_hash", models.CharField(max_length=64, null=True)),
                ("anchor_set_id", models.UUIDField(null=True)),
                ("anchor_version_id", models.UUIDField(null=True)),
                ("calibration_run_id", models.UUIDField(null=True)),
                ("score_mapping_id", models.UUIDField(null=True)),
                ("method", models.CharField(max_length=20, null=True)),
                ("score_scale_version", models.CharField(max_length=200, null=True)),
                ("group_id", models.TextField(null=True)),
                ("summary", core.fields.StructField(null=True)),
                ("withheld", core.fields.StructField(null=True)),
                ("result_count", models.PositiveIntegerField()),
                ("failed_count", models.PositiveIntegerField()),
                ("raw_mean", models.FloatField(null=True)),
                ("content_hash", models.CharField(max_length=64)),
                (
                    "binding",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.binding",
                    ),
                ),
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
                    "judge",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judges.judgeconfig",
                    ),
                ),
                (
                    "mapping",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.mappingversion",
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
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="metrics",
                        to="scorers.run",
                    ),
                ),
                (
                    "scorer_version",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.scorerversion",
                    ),
                ),
                (
                    "withheld_mapping",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.mappingversion",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "indexes": [
                    models.Index(
                        condition=models.Q(("evaluation_id__isnull", False)),
                        fields=["evaluation_id", "key", "-id"],
                        name="scoring_series",
                    ),
                    models.Index(
                        condition=models.Q(("run", None)), fields=["scorer_id", "-id"], name="scoring_outside_runs"
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_scoring"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("run__isnull", False)), fields=("run", "key"), name="one_metric_a_key"
                    ),
                    core.guards.Requires(
                        condition="\nCASE WHEN NEW.run_id IS NULL THEN NEW.result_count = 1 AND NEW.evaluation_id IS NULL ELSE\n    (SELECT count(*) FROM scorers_scoring WHERE run_id = NEW.run_id)\n    < (SELECT metric_count FROM scorers_run WHERE id = NEW.run_id AND evaluation_id = NEW.evaluation_id)\nEND",
                        message="a metric must be among those that its run declares, and outside a run a result stands alone",
                        name="scoring_is_declared",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="\nEXISTS (SELECT FROM judges_judgeconfig WHERE id = NEW.judge_id AND config_hash = NEW.judge_hash)\nAND CASE WHEN NEW.scorer_version_id IS NULL THEN num_nonnulls(NEW.scorer_id, NEW.binding_id) = 0 ELSE EXISTS (\n    SELECT FROM scorers_scorerversion\n    WHERE id = NEW.scorer_version_id AND scorer_id = NEW.scorer_id AND judge_id = NEW.judge_id\n) END\nAND CASE WHEN NEW.mapping_id IS NULL THEN NEW.withheld IS NOT NULL AND num_nonnulls(\n    NEW.mapping_hash, NEW.anchor_set_id, NEW.anchor_version_id, NEW.calibration_run_id, NEW.score_mapping_id,\n    NEW.method, NEW.score_scale_version, NEW.group_id, NEW.summary\n) = 0 ELSE NEW.withheld IS NULL AND EXISTS (\n    SELECT FROM calibration_mappingversion mapping\n    WHERE mapping.id = NEW.mapping_id\n      AND (mapping.key, mapping.judge_id, mapping.mapping_hash, mapping.anchor_set_id, mapping.anchor_version_id,\n           mapping.calibration_run_id, mapping.score_mapping_id, mapping.method, mapping.score_scale_version,\n           mapping.anchor_set_id || ':' || mapping.score_scale_version)\n        = (NEW.key, NEW.judge_id, NEW.mapping_hash, NEW.anchor_set_id, NEW.anchor_version_id,\n           NEW.calibration_run_id, NEW.score_mapping_id, NEW.method, NEW.score_scale_version, NEW.group_id)\n      AND NOT ((\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event\n    WHERE event.mapping_hash = mapping.mapping_hash AND event.status = 'block'\n) > (\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = mapping.mapping_hash\n))\n      AND CASE WHEN NEW.scorer_version_id IS NULL THEN mapping.status = 'approved'\n          ELSE mapping.status IN ('approved', 'superseded') AND EXISTS (\n              SELECT FROM scorers_binding\n              WHERE id = NEW.binding_id AND scorer_version_id = NEW.scorer_version_id AND mapping_id = mapping.id\n          ) END\n) END",
                        message="results carry the lineage of their judge and of a mapping that may execute, or say why not",
                        name="scoring_lineage_agrees",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="scorers_scoring_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="scorers_scoring_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="scorers_scoring_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id", name="scorers_scoring_run_tenant", target="scorers_run", target_column="id"
                    ),
                    core.guards.SameOrganization(
                        column="judge_id",
                        name="scorers_scoring_judge_tenant",
                        target="judges_judgeconfig",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="scorer_version_id",
                        name="scorers_scoring_scorer_version_tenant",
                        target="scorers_scorerversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="binding_id",
                        name="scorers_scoring_binding_tenant",
                        target="scorers_binding",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="mapping_id",
                        name="scorers_scoring_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="withheld_mapping_id",
                        name="scorers_scoring_withheld_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("case_key", models.CharField(db_collation="C", max_length=500)),
                ("status", models.CharField(max_length=10)),
                ("raw_score", models.FloatField(null=True)),
                ("normalized_score", models.FloatField(null=True)),
                ("human_scale_score", models.FloatField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
                (
                    "scoring",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="scorers.scoring",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("scoring", "case_key"), name="one_result_a_case"),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "scoring",
                                django.db.models.expressions.CombinedExpression(
                                    models.F("id"), "/", models.Value(1000000)
                                ),
                            )
                        ),
                        name="result_id_in_block",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("raw_score__isnull", False),
                                ("raw_score__range", (0, 100)),
                                ("status", "ok"),
                                models.Q(
                                    models.Q(
                                        ("human_scale_score__isnull", False),
                                        ("human_scale_score__range", (0, 100)),
                                        ("normalized_score__isnull", False),
                                        ("normalized_score__range", (-1e300, 1e300)),
                                    ),
                                    models.Q(("human_scale_score__isnull", True), ("normalized_score__isnull", True)),
                                    _connector="OR",
                                ),
                            ),
                            models.Q(
                                ("raw_score__isnull", True),
                                ("status__in", ("malformed", "timeout", "error")),
                                ("human_scale_score__isnull", True),
                                ("normalized_score__isnull", True),
                            ),
                            _connector="OR",
                        ),
                        name="only_an_ok_result_has_scores",
                    ),
                    core.guards.PartOf(
                        column="scoring_id",
                        count_column="result_count",
                        name="result_is_part_of_scoring",
                        parent="scorers_scoring",
                    ),
                    scorers.models.guards.NormalizedAsDeclared(name="result_is_normalized_as_declared"),
                    core.guards.Refuses(name="scorers_result_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                ],
            },
        ),
    ]
