import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.fields
import core.guards


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("calibration", "0001_initial"),
        ("organizations", "0001_initial"),
        ("scorers", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LabellingJob",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("score_scale", core.fields.StructField()),
                ("instructions", models.TextField(blank=True)),
                ("name", models.CharField(max_length=200)),
                ("raters_per_case", models.PositiveIntegerField()),
                ("case_count", models.PositiveIntegerField()),
                ("labels_wanted", models.PositiveIntegerField()),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "anchor_set",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.anchorset",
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
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("labels_wanted__gt", 0), ("closed_at", None)),
                        fields=["organization", "-created_at"],
                        name="open_labelling",
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_labellingjob"),
                ],
                "constraints": [
                    core.guards.Refuses(name="gates_labellingjob_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["labels_wanted", "closed_at"], name="gates_labellingjob_frozen"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_labellingjob_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_labellingjob_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id", name="gates_labellingjob_run_tenant", target="scorers_run", target_column="id"
                    ),
                    core.guards.SameOrganization(
                        column="anchor_set_id",
                        name="gates_labellingjob_anchor_set_tenant",
                        target="calibration_anchorset",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LabellingCase",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("position", models.PositiveIntegerField()),
                ("case_key", models.CharField(max_length=500)),
                ("input", core.fields.StructField(null=True)),
                ("output", models.TextField(null=True)),
                ("expected_output", models.TextField(null=True)),
                ("labels_wanted", models.PositiveIntegerField()),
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
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="gates.labellingjob",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("labels_wanted__gt", 0)), fields=["job", "position"], name="cases_to_label"
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_labellingcase"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("job", "case_key"), name="a_case_is_in_a_job_once"),
                    core.guards.PartOf(
                        column="job_id",
                        count_column="case_count",
                        name="case_is_part_of_job",
                        parent="gates_labellingjob",
                    ),
                    core.guards.Refuses(name="gates_labellingcase_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["labels_wanted"], name="gates_labellingcase_frozen"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_labellingcase_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_labellingcase_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="job_id",
                        name="gates_labellingcase_job_tenant",
                        target="gates_labellingjob",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ReleaseGate",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "decision",
                    models.CharField(
                        choices=[("pass", "Pass"), ("block", "Block"), ("override", "Override")], max_length=10
                    ),
                ),
                ("comparability", models.CharField(max_length=20)),
                ("explanation", core.fields.StructField()),
                ("rationale", models.TextField(blank=True)),
                (
                    "artifact",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.releaseartifact",
                    ),
                ),
                (
                    "baseline_mapping",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.mappingversion",
                    ),
                ),
                (
                    "baseline_run",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.run",
                    ),
                ),
                (
                    "candidate_mapping",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.mappingversion",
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
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["run", "-created_at", "-id"], name="gates_of_a_run"),
                    models.Index(fields=["artifact", "-created_at", "-id"], name="gates_of_an_artifact"),
                    models.Index(fields=["organization", "decision", "-created_at", "-id"], name="gates_by_decision"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_releasegate"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("comparability__in", ["exact", "calibrated"]), ("decision", "pass")),
                            models.Q(("comparability", "not_comparable"), ("decision__in", ["block", "override"])),
                            _connector="OR",
                        ),
                        name="gate_follows_comparability",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("decision", "override"), _negated=True),
                            ("rationale__regex", "\\S.{18,}\\S"),
                            _connector="OR",
                        ),
                        name="override_has_rationale",
                    ),
                    core.guards.Requires(
                        condition="CASE WHEN NEW.artifact_id IS NULL THEN NEW.run_id IS NOT NULL ELSE EXISTS (\n                    SELECT FROM scorers_releaseartifact\n                    WHERE id = NEW.artifact_id AND run_id IS NOT DISTINCT FROM NEW.run_id\n                ) END",
                        message="a release gate is about one run or one release artifact version",
                        name="gate_has_one_subject",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="NEW.decision <> 'override' OR EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can override a release gate",
                        name="override_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="NEW.decision <> 'pass' OR EXISTS (\n                    SELECT FROM calibration_mappingversion baseline\n                    JOIN calibration_mappingversion candidate USING (anchor_set_id, score_scale_version)\n                    WHERE baseline.id = (NEW.explanation ->> 'baselineMappingVersionId')::uuid\n                      AND candidate.id = (NEW.explanation ->> 'candidateMappingVersionId')::uuid\n                      AND candidate.organization_id = NEW.organization_id\n                      AND baseline.status IN ('approved', 'superseded') AND NOT ((\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event\n    WHERE event.mapping_hash = baseline.mapping_hash AND event.status = 'block'\n) > (\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = baseline.mapping_hash\n)) AND candidate.status IN ('approved', 'superseded') AND NOT ((\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event\n    WHERE event.mapping_hash = candidate.mapping_hash AND event.status = 'block'\n) > (\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = candidate.mapping_hash\n))\n                )",
                        message="a release gate passes only approved mappings on one anchor set and scale, without drift",
                        name="gate_passes_only_comparable_mappings",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="gates_releasegate_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_releasegate_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_releasegate_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id", name="gates_releasegate_run_tenant", target="scorers_run", target_column="id"
                    ),
                    core.guards.SameOrganization(
                        column="artifact_id",
                        name="gates_releasegate_artifact_tenant",
                        target="scorers_releaseartifact",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="baseline_run_id",
                        name="gates_releasegate_baseline_run_tenant",
                        target="scorers_run",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="baseline_mapping_id",
                        name="gates_releasegate_baseline_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="candidate_mapping_id",
                        name="gates_releasegate_candidate_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SpotCheck",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("metric_key", models.CharField(max_length=200)),
                ("seed", models.BinaryField(max_length=32)),
                ("population", models.PositiveIntegerField()),
                ("covers_run", models.BooleanField()),
                ("item_count", models.PositiveIntegerField(default=0)),
                ("label_count", models.PositiveIntegerField(default=0)),
                (
                    "baseline_run",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.run",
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
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="scorers.run"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("label_count__lt", models.F("item_count"))),
                        fields=["organization", "-created_at"],
                        name="open_spot_checks",
                    ),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_spotcheck"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("run", "metric_key", "baseline_run"),
                        name="one_spot_check_a_comparison",
                        nulls_distinct=False,
                    ),
                    core.guards.Requires(
                        condition="(NEW.baseline_run_id IS NULL OR EXISTS (\n    SELECT FROM scorers_run run JOIN scorers_run baseline USING (evaluation_id)\n    WHERE run.id = NEW.run_id AND baseline.id = NEW.baseline_run_id\n      AND coalesce(run.original_id, run.id) <> coalesce(baseline.original_id, baseline.id)\n)) AND NOT EXISTS (\n                    SELECT FROM scorers_run WHERE id IN (NEW.run_id, NEW.baseline_run_id) AND original_id IS NOT NULL\n                )",
                        message="a spot check draws from imported runs of one evaluation",
                        name="spot_check_names_imported_runs",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="gates_spotcheck_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["item_count", "label_count"], name="gates_spotcheck_frozen"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_spotcheck_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_spotcheck_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id", name="gates_spotcheck_run_tenant", target="scorers_run", target_column="id"
                    ),
                    core.guards.SameOrganization(
                        column="baseline_run_id",
                        name="gates_spotcheck_baseline_run_tenant",
                        target="scorers_run",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("item_id", models.UUIDField()),
                ("position", models.PositiveIntegerField()),
                ("human_score", models.FloatField(null=True)),
                ("is_skipped", models.BooleanField(default=False)),
                ("until", models.DateTimeField(db_index=True)),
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
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="claims",
                        to="gates.labellingjob",
                    ),
                ),
                (
                    "spot_check",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="claims",
                        to="gates.spotcheck",
                    ),
                ),
            ],
            options={
                "verbose_name": "labelling claim",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_claim")],
                "constraints": [
                    models.UniqueConstraint(fields=("item_id", "created_by"), name="one_claim_a_rater"),
                    models.CheckConstraint(
                        condition=models.Q(("spot_check", None), ("job", None), _connector="XOR"),
                        name="claim_is_on_one_work",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("human_score__range", (0, 100))), name="claimed_score_on_scale"
                    ),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_claim_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_claim_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="spot_check_id",
                        name="gates_claim_spot_check_tenant",
                        target="gates_spotcheck",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="job_id", name="gates_claim_job_tenant", target="gates_labellingjob", target_column="id"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SpotCheckBatch",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("item_count", models.PositiveIntegerField()),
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
                    "spot_check",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="gates.spotcheck",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "spot check batches",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_spotcheckbatch")],
                "constraints": [
                    models.UniqueConstraint(fields=("spot_check", "number"), name="batches_are_numbered"),
                    core.guards.Refuses(name="gates_spotcheckbatch_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_spotcheckbatch_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_spotcheckbatch_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="spot_check_id",
                        name="gates_spotcheckbatch_spot_check_tenant",
                        target="gates_spotcheck",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SpotCheckGuide",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("score_scale", core.fields.StructField()),
                ("instructions", models.TextField(blank=True)),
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
                    "spot_check",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="guides", to="gates.spotcheck"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_spotcheckguide")],
                "constraints": [
                    core.guards.Refuses(name="gates_spotcheckguide_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_spotcheckguide_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_spotcheckguide_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="spot_check_id",
                        name="gates_spotcheckguide_spot_check_tenant",
                        target="gates_spotcheck",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SpotCheckItem",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("position", models.PositiveIntegerField()),
                ("case_key", models.CharField(max_length=500)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="items", to="gates.spotcheckbatch"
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
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="scorers.run"
                    ),
                ),
                (
                    "spot_check",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="gates.spotcheck",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_spotcheckitem")],
                "constraints": [
                    models.UniqueConstraint(fields=("spot_check", "run", "case_key"), name="an_answer_is_drawn_once"),
                    models.UniqueConstraint(fields=("spot_check", "position"), name="one_item_a_position"),
                    core.guards.Requires(
                        condition="EXISTS (\n                    SELECT FROM gates_spotcheckbatch batch\n                    JOIN gates_spotcheck sample ON sample.id = batch.spot_check_id\n                    WHERE batch.id = NEW.batch_id AND sample.id = NEW.spot_check_id\n                      AND NEW.run_id IN (sample.run_id, sample.baseline_run_id)\n                )",
                        message="an item is an answer of one of the runs of its spot check",
                        name="item_is_from_the_checked_runs",
                        on="INSERT",
                    ),
                    core.guards.PartOf(
                        column="batch_id",
                        count_column="item_count",
                        name="item_is_part_of_batch",
                        parent="gates_spotcheckbatch",
                    ),
                    core.guards.Refuses(name="gates_spotcheckitem_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_spotcheckitem_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_spotcheckitem_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="spot_check_id",
                        name="gates_spotcheckitem_spot_check_tenant",
                        target="gates_spotcheck",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="batch_id",
                        name="gates_spotcheckitem_batch_tenant",
                        target="gates_spotcheckbatch",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id", name="gates_spotcheckitem_run_tenant", target="scorers_run", target_column="id"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SpotCheckLabel",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("human_score", models.FloatField()),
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
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="label", to="gates.spotcheckitem"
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
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_spotchecklabel")],
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("human_score__range", (0, 100))), name="label_on_scale"),
                    core.guards.Refuses(name="gates_spotchecklabel_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_spotchecklabel_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_spotchecklabel_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="item_id",
                        name="gates_spotchecklabel_item_tenant",
                        target="gates_spotcheckitem",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Threshold",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("metric_key", models.CharField(max_length=200)),
                ("version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("superseded", "Superseded"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="proposed",
                        max_length=10,
                    ),
                ),
                ("limits", core.fields.StructField()),
                ("units", core.fields.StructField(null=True)),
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
                        related_name="+",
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
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization", "status", "-created_at"], name="thresholds_by_status"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_threshold"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("evaluation", "metric_key", "version"), name="thresholds_are_numbered"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "approved")),
                        fields=("evaluation", "metric_key"),
                        name="one_approved_threshold",
                    ),
                    core.guards.Requires(
                        condition="NEW.status = 'proposed'\n                    AND num_nonnulls(NEW.limits ->> 'minimum', NEW.limits ->> 'maxRegression') > 0",
                        message="a threshold starts as a proposal, with a minimum or a largest regression",
                        name="threshold_starts_as_proposal",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="CASE NEW.status\n                    WHEN 'approved' THEN OLD.status = 'proposed' AND EXISTS (SELECT FROM gates_thresholdreview WHERE subject_id = NEW.id AND decision = NEW.status) AND NOT EXISTS (\n    SELECT FROM gates_threshold newer JOIN gates_thresholdreview review ON review.subject_id = newer.id\n    WHERE newer.evaluation_id = NEW.evaluation_id AND newer.metric_key = NEW.metric_key\n      AND newer.version > NEW.version AND review.decision = 'approved'\n)\n                    WHEN 'rejected' THEN OLD.status = 'proposed' AND EXISTS (SELECT FROM gates_thresholdreview WHERE subject_id = NEW.id AND decision = NEW.status)\n                    WHEN 'superseded' THEN OLD.status = 'approved' AND EXISTS (\n    SELECT FROM gates_threshold newer JOIN gates_thresholdreview review ON review.subject_id = newer.id\n    WHERE newer.evaluation_id = NEW.evaluation_id AND newer.metric_key = NEW.metric_key\n      AND newer.version > NEW.version AND review.decision = 'approved'\n)\n                    WHEN 'withdrawn' THEN OLD.status IN ('proposed', 'approved') AND EXISTS (SELECT FROM gates_withdrawal WHERE threshold_id = NEW.id)\n                END AND (NEW.status = 'approved' OR NEW.units::text IS NOT DISTINCT FROM OLD.units::text)",
                        message="a threshold makes only legal changes of status, each backed by a decision of an admin",
                        name="threshold_follows_lifecycle",
                        on="UPDATE",
                    ),
                    core.guards.Refuses(name="gates_threshold_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["status", "units"], name="gates_threshold_frozen"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_threshold_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_threshold_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="evaluation_id",
                        name="gates_threshold_evaluation_tenant",
                        target="scorers_evaluation",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ThresholdReview",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "decision",
                    models.CharField(choices=[("approved", "Approved"), ("rejected", "Rejected")], max_length=10),
                ),
                ("rationale", models.TextField()),
                ("self_reviewed", models.BooleanField()),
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
                    "subject",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="review", to="gates.threshold"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_thresholdreview")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("rationale__regex", "\\S.{8,}\\S")), name="thresholdreview_has_rationale"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("decision__in", ["approved", "rejected"])), name="thresholdreview_decides"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can record this decision",
                        name="thresholdreview_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="gates_thresholdreview_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_thresholdreview_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_thresholdreview_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="subject_id",
                        name="gates_thresholdreview_subject_tenant",
                        target="gates_threshold",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("fail", "Fail"),
                            ("blocked", "Blocked"),
                            ("inconclusive", "Inconclusive"),
                            ("pass", "Pass"),
                            ("informational", "Informational"),
                        ],
                        max_length=15,
                    ),
                ),
                ("metrics", core.fields.StructField()),
                ("facts", core.fields.StructField()),
                ("evidence_digest", models.CharField(max_length=64)),
                ("checks_seen", core.fields.StructField()),
                (
                    "baseline_run",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scorers.run",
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
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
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
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="scorers.run"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["run", "-created_at", "-id"], name="verdicts_of_a_run"),
                    models.Index(fields=["evaluation", "-created_at", "-id"], name="verdicts_of_an_evaluation"),
                    models.Index(fields=["organization", "verdict", "-created_at", "-id"], name="verdicts_by_outcome"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_verdict"),
                ],
                "constraints": [
                    core.guards.Requires(
                        condition="NEW.evaluation_id = (SELECT evaluation_id FROM scorers_run WHERE id = NEW.run_id)\n                    AND (NEW.baseline_run_id IS NULL OR EXISTS (\n    SELECT FROM scorers_run run JOIN scorers_run baseline USING (evaluation_id)\n    WHERE run.id = NEW.run_id AND baseline.id = NEW.baseline_run_id\n      AND coalesce(run.original_id, run.id) <> coalesce(baseline.original_id, baseline.id)\n))",
                        message="a verdict compares a run with another run of the same evaluation",
                        name="verdict_compares_runs_of_its_evaluation",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="NEW.verdict = coalesce(\n    (SELECT outcome FROM json_to_recordset(NEW.metrics) AS metric(key text, outcome text) ORDER BY array_position(ARRAY['fail', 'blocked', 'inconclusive', 'pass', 'informational'], outcome) LIMIT 1), 'informational'\n) AND NOT EXISTS (SELECT FROM gates_threshold threshold WHERE threshold.evaluation_id = NEW.evaluation_id AND threshold.status = 'approved' AND threshold.metric_key NOT IN (SELECT key FROM json_to_recordset(NEW.metrics) AS metric(key text, outcome text)))",
                        message="a verdict is the worst outcome of its metrics, and covers every approved threshold",
                        name="verdict_is_worst_of_all_metrics",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="NOT EXISTS (\n    SELECT FROM json_to_recordset(NEW.metrics) AS metric(key text, outcome text) WHERE metric.outcome = 'pass' AND NOT (\n        EXISTS (SELECT FROM gates_threshold threshold WHERE threshold.evaluation_id = NEW.evaluation_id AND threshold.status = 'approved' AND threshold.metric_key = metric.key)\n        AND EXISTS (\n            SELECT FROM scorers_scoring scoring\n            JOIN calibration_mappingversion mapping ON mapping.id = scoring.mapping_id\n            WHERE scoring.run_id = NEW.run_id AND scoring.key = metric.key\n              AND mapping.has_repeats AND mapping.status IN ('approved', 'superseded') AND NOT ((\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event\n    WHERE event.mapping_hash = mapping.mapping_hash AND event.status = 'block'\n) > (\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = mapping.mapping_hash\n))\n        )\n    )\n)",
                        message="a metric passes only under an approved threshold and a calibrated judge",
                        name="verdict_passes_only_with_authority",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="gates_verdict_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_verdict_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_verdict_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="evaluation_id",
                        name="gates_verdict_evaluation_tenant",
                        target="scorers_evaluation",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="run_id", name="gates_verdict_run_tenant", target="scorers_run", target_column="id"
                    ),
                    core.guards.SameOrganization(
                        column="baseline_run_id",
                        name="gates_verdict_baseline_run_tenant",
                        target="scorers_run",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("rationale", models.TextField()),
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
                    "threshold",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="withdrawal", to="gates.threshold"
                    ),
                ),
            ],
            options={
                "verbose_name": "threshold withdrawal",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_withdrawal")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("rationale__regex", "\\S.{8,}\\S")), name="withdrawal_has_rationale"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can record this decision",
                        name="withdrawal_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="gates_withdrawal_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_withdrawal_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_withdrawal_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="threshold_id",
                        name="gates_withdrawal_threshold_tenant",
                        target="gates_threshold",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="CaseLabel",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("human_score", models.FloatField()),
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
                    "case",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to="gates.labellingcase",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_caselabel")],
                "constraints": [
                    models.UniqueConstraint(fields=("case", "created_by"), name="one_label_a_rater"),
                    models.CheckConstraint(
                        condition=models.Q(("human_score__range", (0, 100))), name="case_label_on_scale"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n                    SELECT FROM gates_labellingcase item JOIN gates_labellingjob job ON job.id = item.job_id\n                    WHERE item.id = NEW.case_id AND job.closed_at IS NULL\n                )",
                        message="a closed labelling job takes no labels",
                        name="label_is_for_a_job_not_closed",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="gates_caselabel_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="gates_caselabel_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="gates_caselabel_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="case_id",
                        name="gates_caselabel_case_tenant",
                        target="gates_labellingcase",
                        target_column="id",
                    ),
                ],
            },
        ),
    ]
