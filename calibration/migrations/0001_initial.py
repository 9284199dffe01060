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
        ("judges", "0001_initial"),
        ("organizations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AnchorSet",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("domain", models.CharField(blank=True, max_length=200)),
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
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_anchorset")],
                "constraints": [
                    core.guards.Refuses(name="calibration_anchorset_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_anchorset_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_anchorset_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="AnchorVersion",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("superseded", "Superseded"),
                            ("retired", "Retired"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("domain", models.CharField(blank=True, max_length=200)),
                ("rubric_version", models.CharField(max_length=200)),
                ("score_scale_version", models.CharField(max_length=200)),
                ("decision_boundary", models.FloatField()),
                ("anchor_count", models.PositiveIntegerField()),
                ("content_hash", models.CharField(max_length=64)),
                ("evidence", core.fields.StructField()),
                (
                    "anchor_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="versions", to="calibration.anchorset"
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
                    "parent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.anchorversion",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_anchorversion")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organization", "anchor_set", "version"), name="anchor_versions_are_numbered"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "approved")),
                        fields=("organization", "anchor_set"),
                        name="one_approved_anchor_version",
                    ),
                    core.guards.Requires(
                        condition="NEW.status = 'draft'",
                        message="a version starts as a draft",
                        name="anchor_version_starts_as_draft",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="CASE NEW.status\n                WHEN 'approved' THEN OLD.status = 'draft' AND EXISTS (SELECT FROM calibration_anchorreview WHERE subject_id = NEW.id AND decision = NEW.status) AND NOT EXISTS (\n        SELECT FROM calibration_anchorversion newer JOIN calibration_anchorreview review ON review.subject_id = newer.id\n        WHERE newer.organization_id = NEW.organization_id AND newer.anchor_set_id = NEW.anchor_set_id AND newer.version > NEW.version AND review.decision = 'approved'\n    )\n                WHEN 'rejected' THEN OLD.status = 'draft' AND EXISTS (SELECT FROM calibration_anchorreview WHERE subject_id = NEW.id AND decision = NEW.status)\n                WHEN 'superseded' THEN OLD.status = 'approved' AND EXISTS (\n        SELECT FROM calibration_anchorversion newer JOIN calibration_anchorreview review ON review.subject_id = newer.id\n        WHERE newer.organization_id = NEW.organization_id AND newer.anchor_set_id = NEW.anchor_set_id AND newer.version > NEW.version AND review.decision = 'approved'\n    )\n                WHEN 'retired' THEN OLD.status IN ('approved', 'superseded') AND false\n            END",
                        message="a version makes only legal changes of status, each backed by a review",
                        name="anchor_version_follows_lifecycle",
                        on="UPDATE",
                    ),
                    core.guards.Refuses(name="calibration_anchorversion_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["status"], name="calibration_anchorversion_frozen"),
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_anchorversion_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_anchorversion_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="anchor_set_id",
                        name="calibration_anchorversion_anchor_set_tenant",
                        target="calibration_anchorset",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="parent_id",
                        name="calibration_anchorversion_parent_tenant",
                        target="calibration_anchorversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="AnchorReview",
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
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="review",
                        to="calibration.anchorversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_anchorreview")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("rationale__regex", "\\S.{8,}\\S")), name="anchorreview_has_rationale"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("decision__in", ["approved", "rejected"])), name="anchorreview_decides"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can record this decision",
                        name="anchorreview_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Refuses(
                        name="calibration_anchorreview_kept", statements="UPDATE OR DELETE OR TRUNCATE"
                    ),
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_anchorreview_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_anchorreview_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="subject_id",
                        name="calibration_anchorreview_subject_tenant",
                        target="calibration_anchorversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Anchor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("anchor_key", models.CharField(db_collation="C", max_length=500)),
                ("input", core.fields.StructField()),
                ("output", models.TextField(null=True)),
                ("expected_output", models.TextField(null=True)),
                ("reference_answer", models.TextField(null=True)),
                ("human_score", models.FloatField()),
                ("ratings", core.fields.StructField(null=True)),
                ("severity_label", models.TextField(null=True)),
                ("failure_mode", models.TextField(null=True)),
                ("source_type", models.CharField(max_length=20)),
                ("source_resource_id", models.TextField(null=True)),
                ("metadata", core.fields.StructField(null=True)),
                ("content_hash", models.CharField(max_length=64)),
                ("input_hash", models.CharField(max_length=64)),
                ("expected_output_hash", models.CharField(max_length=64, null=True)),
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
                    "version",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="anchors",
                        to="calibration.anchorversion",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("version", "anchor_key"), name="one_anchor_a_key"),
                    models.CheckConstraint(
                        condition=models.Q(("human_score__range", (0, 100))), name="human_score_on_scale"
                    ),
                    core.guards.PartOf(
                        column="version_id",
                        count_column="anchor_count",
                        name="anchor_is_part_of_version",
                        parent="calibration_anchorversion",
                    ),
                    core.guards.Refuses(name="calibration_anchor_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                ],
            },
        ),
        migrations.CreateModel(
            name="CalibrationRun",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("outcomes", core.fields.StructField()),
                ("observation_hash", models.CharField(max_length=64)),
                ("served_models", core.fields.StructField()),
                ("evidence", core.fields.StructField()),
                (
                    "anchor_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="calibration.anchorversion"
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
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_calibrationrun")],
                "constraints": [
                    core.guards.Refuses(
                        name="calibration_calibrationrun_kept", statements="UPDATE OR DELETE OR TRUNCATE"
                    ),
                    models.UniqueConstraint(
                        fields=("organization", "id"), name="calibration_calibrationrun_tenant_key"
                    ),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_calibrationrun_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="anchor_version_id",
                        name="calibration_calibrationrun_anchor_version_tenant",
                        target="calibration_anchorversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="judge_id",
                        name="calibration_calibrationrun_judge_tenant",
                        target="judges_judgeconfig",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DriftEvent",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("mapping_hash", models.CharField(max_length=64)),
                ("sequence", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[("stable", "Stable"), ("warning", "Warning"), ("block", "Block")], max_length=10
                    ),
                ),
                ("metrics", core.fields.StructField()),
                ("thresholds", core.fields.StructField()),
                ("reasons", core.fields.StructField()),
                ("outcomes", core.fields.StructField()),
                ("observation_hash", models.CharField(max_length=64)),
                ("sample_size", models.PositiveIntegerField()),
                ("served_models", core.fields.StructField()),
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
                "verbose_name": "drift check",
                "constraints": [
                    core.guards.Requires(
                        condition="NEW.mapping_hash = (\n                    SELECT mapping_hash FROM calibration_mappingversion WHERE id = NEW.mapping_id\n                )",
                        message="a drift check carries the hash of its mapping",
                        name="drift_check_names_its_hash",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="calibration_driftevent_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_driftevent_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="mapping_id",
                        name="calibration_driftevent_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DriftResolution",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("mapping_hash", models.CharField(max_length=64)),
                ("sequence", models.PositiveIntegerField()),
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
                    "stable_check",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="resolution",
                        to="calibration.driftevent",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["mapping_hash", "sequence"], name="resolutions_of_a_hash"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_driftresolution"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("rationale__regex", "\\S.{8,}\\S")), name="resolution_has_rationale"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can record this decision",
                        name="resolution_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n                    SELECT FROM calibration_driftevent\n                    WHERE id = NEW.stable_check_id AND status = 'stable'\n                      AND mapping_hash = NEW.mapping_hash AND sequence = NEW.sequence\n                )",
                        message="a resolution cites a stable check of the same mapping",
                        name="resolution_cites_a_stable_check",
                        on="INSERT",
                    ),
                    core.guards.Refuses(
                        name="calibration_driftresolution_kept", statements="UPDATE OR DELETE OR TRUNCATE"
                    ),
                    models.UniqueConstraint(
                        fields=("organization", "id"), name="calibration_driftresolution_tenant_key"
                    ),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_driftresolution_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="stable_check_id",
                        name="calibration_driftresolution_stable_check_tenant",
                        target="calibration_driftevent",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="MappingVersion",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("superseded", "Superseded"),
                            ("retired", "Retired"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("method", models.CharField(max_length=20)),
                ("score_scale_version", models.CharField(max_length=200)),
                ("mapping_hash", models.CharField(db_index=True, max_length=64)),
                ("statistics", core.fields.StructField()),
                ("response", core.fields.StructField()),
                ("drift_thresholds", core.fields.StructField()),
                ("has_repeats", models.BooleanField()),
                (
                    "anchor_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="calibration.anchorset"
                    ),
                ),
                (
                    "anchor_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="mappings",
                        to="calibration.anchorversion",
                    ),
                ),
                (
                    "calibration_run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="calibration.calibrationrun"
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="mappings", to="judges.judgeconfig"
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
                    "parent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="calibration.mappingversion",
                    ),
                ),
            ],
            options={
                "constraints": [
                    core.guards.Requires(
                        condition="NEW.status = 'draft'",
                        message="a version starts as a draft",
                        name="mapping_version_starts_as_draft",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="CASE NEW.status\n                WHEN 'approved' THEN OLD.status = 'draft' AND EXISTS (SELECT FROM calibration_mappingreview WHERE subject_id = NEW.id AND decision = NEW.status) AND NOT EXISTS (\n        SELECT FROM calibration_mappingversion newer JOIN calibration_mappingreview review ON review.subject_id = newer.id\n        WHERE newer.organization_id = NEW.organization_id AND newer.key = NEW.key AND newer.version > NEW.version AND review.decision = 'approved'\n    )\n                WHEN 'rejected' THEN OLD.status = 'draft' AND EXISTS (SELECT FROM calibration_mappingreview WHERE subject_id = NEW.id AND decision = NEW.status)\n                WHEN 'superseded' THEN OLD.status = 'approved' AND EXISTS (\n        SELECT FROM calibration_mappingversion newer JOIN calibration_mappingreview review ON review.subject_id = newer.id\n        WHERE newer.organization_id = NEW.organization_id AND newer.key = NEW.key AND newer.version > NEW.version AND review.decision = 'approved'\n    )\n                WHEN 'retired' THEN OLD.status IN ('approved', 'superseded') AND EXISTS (SELECT FROM calibration_retirement WHERE mapping_id = NEW.id)\n            END",
                        message="a version makes only legal changes of status, each backed by a review",
                        name="mapping_version_follows_lifecycle",
                        on="UPDATE",
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM calibration_scoremapping function\n    JOIN calibration_calibrationrun run ON run.id = function.calibration_run_id\n    JOIN calibration_anchorversion anchors ON anchors.id = run.anchor_version_id\n    WHERE function.id = NEW.score_mapping_id AND function.parameters ->> 'method' = NEW.method\n      AND run.id = NEW.calibration_run_id AND run.judge_id = NEW.judge_id\n      AND anchors.id = NEW.anchor_version_id AND anchors.anchor_set_id = NEW.anchor_set_id\n      AND anchors.score_scale_version = NEW.score_scale_version\n) AND EXISTS (SELECT FROM calibration_anchorversion WHERE id = NEW.anchor_version_id AND status = 'approved')",
                        message="a mapping must agree with its run and function, and rest on approved anchors",
                        name="mapping_lineage_agrees",
                        on="INSERT",
                    ),
                    core.guards.Requires(
                        condition="NEW.status <> 'approved' OR EXISTS (SELECT FROM calibration_anchorversion WHERE id = NEW.anchor_version_id AND status = 'approved') AND NOT ((\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftevent event\n    WHERE event.mapping_hash = NEW.mapping_hash AND event.status = 'block'\n) > (\n    SELECT coalesce(max(sequence), 0) FROM calibration_driftresolution resolved WHERE resolved.mapping_hash = NEW.mapping_hash\n))",
                        message="a mapping is approved only on approved anchors and without blocking drift",
                        name="mapping_is_approvable",
                        on="UPDATE",
                    ),
                    core.guards.Refuses(name="calibration_mappingversion_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["status"], name="calibration_mappingversion_frozen"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_mappingversion_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="parent_id",
                        name="calibration_mappingversion_parent_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="anchor_set_id",
                        name="calibration_mappingversion_anchor_set_tenant",
                        target="calibration_anchorset",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="anchor_version_id",
                        name="calibration_mappingversion_anchor_version_tenant",
                        target="calibration_anchorversion",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="judge_id",
                        name="calibration_mappingversion_judge_tenant",
                        target="judges_judgeconfig",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="calibration_run_id",
                        name="calibration_mappingversion_calibration_run_tenant",
                        target="calibration_calibrationrun",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="score_mapping_id",
                        name="calibration_mappingversion_score_mapping_tenant",
                        target="calibration_scoremapping",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="MappingReview",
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
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="review",
                        to="calibration.mappingversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_mappingreview")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("rationale__regex", "\\S.{8,}\\S")), name="mappingreview_has_rationale"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("decision__in", ["approved", "rejected"])), name="mappingreview_decides"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can record this decision",
                        name="mappingreview_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Refuses(
                        name="calibration_mappingreview_kept", statements="UPDATE OR DELETE OR TRUNCATE"
                    ),
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_mappingreview_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_mappingreview_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="subject_id",
                        name="calibration_mappingreview_subject_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DriftSchedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("every_minutes", models.PositiveIntegerField()),
                ("next_check_at", models.DateTimeField(db_index=True)),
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
                    "mapping",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="drift_schedule",
                        to="calibration.mappingversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_driftschedule")],
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_driftschedule_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_driftschedule_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="mapping_id",
                        name="calibration_driftschedule_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.AddField(
            model_name="driftevent",
            name="mapping",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="drift_events",
                to="calibration.mappingversion",
            ),
        ),
        migrations.CreateModel(
            name="Retirement",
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
                    "mapping",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="retirement",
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
            ],
            options={
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_retirement")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("rationale__regex", "\\S.{8,}\\S")), name="retirement_has_rationale"
                    ),
                    core.guards.Requires(
                        condition="EXISTS (\n    SELECT FROM organizations_membership\n    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active\n)",
                        message="only an admin of the organization can record this decision",
                        name="retirement_by_admin",
                        on="INSERT",
                    ),
                    core.guards.Refuses(name="calibration_retirement_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_retirement_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_retirement_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="mapping_id",
                        name="calibration_retirement_mapping_tenant",
                        target="calibration_mappingversion",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ScoreMapping",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("parameters", core.fields.StructField()),
                ("algorithm_version", models.PositiveIntegerField()),
                (
                    "calibration_run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="calibration.calibrationrun"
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
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_scoremapping")],
                "constraints": [
                    core.guards.Refuses(
                        name="calibration_scoremapping_kept", statements="UPDATE OR DELETE OR TRUNCATE"
                    ),
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_scoremapping_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_scoremapping_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="calibration_run_id",
                        name="calibration_scoremapping_calibration_run_tenant",
                        target="calibration_calibrationrun",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.AddField(
            model_name="mappingversion",
            name="score_mapping",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="calibration.scoremapping"
            ),
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("page", models.TextField()),
                ("files", models.BinaryField()),
                ("outcome", models.TextField(blank=True)),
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
                "verbose_name": "pending upload",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_upload")],
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "id"), name="calibration_upload_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="calibration_upload_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="driftevent",
            index=models.Index(fields=["organization", "status", "-created_at", "-id"], name="checks_by_status"),
        ),
        migrations.AddIndex(
            model_name="driftevent",
            index=models.Index(
                condition=models.Q(("served_models__startswith", '["')),
                fields=["mapping", "sequence"],
                name="checks_that_called",
            ),
        ),
        migrations.AddIndex(
            model_name="driftevent",
            index=models.Index(fields=["mapping", "-sequence"], name="checks_of_a_mapping"),
        ),
        migrations.AddIndex(
            model_name="driftevent",
            index=models.Index(
                condition=models.Q(("status", "block")), fields=["mapping_hash", "sequence"], name="blocks_of_a_hash"
            ),
        ),
        migrations.AddIndex(
            model_name="driftevent",
            index=models.Index(fields=["organization", "-created_at", "-id"], name="newest_driftevent"),
        ),
        migrations.AddConstraint(
            model_name="driftevent",
            constraint=models.UniqueConstraint(fields=("mapping_hash", "sequence"), name="drift_checks_are_numbered"),
        ),
        migrations.AddConstraint(
            model_name="driftevent",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ("stable", "warning", "block"))), name="drift_check_has_status"
            ),
        ),
        migrations.AddConstraint(
            model_name="driftevent",
            constraint=models.UniqueConstraint(fields=("organization", "id"), name="calibration_driftevent_tenant_key"),
        ),
        migrations.AddIndex(
            model_name="mappingversion",
            index=models.Index(fields=["organization", "-created_at", "-id"], name="newest_mappingversion"),
        ),
        migrations.AddConstraint(
            model_name="mappingversion",
            constraint=models.UniqueConstraint(
                fields=("organization", "key", "version"), name="mapping_versions_are_numbered"
            ),
        ),
        migrations.AddConstraint(
            model_name="mappingversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "approved")),
                fields=("organization", "key"),
                name="one_approved_mapping_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="mappingversion",
            constraint=models.UniqueConstraint(
                fields=("organization", "id"), name="calibration_mappingversion_tenant_key"
            ),
        ),
    ]
