import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.guards


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="AttemptCount",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Organization",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "requires_second_reviewer",
                    models.BooleanField(default=False, verbose_name="a second person must review"),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "permissions": (
                    ("eval:read", "Read the workspace"),
                    ("eval:write", "Create anchors, judges and labels"),
                    ("runs:write", "Fit mappings, record runs and drift, evaluate gates"),
                    ("scorer:publish", "Approve and reject"),
                ),
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("is_active", models.BooleanField(default=True)),
                ("is_vouched_for", models.BooleanField(db_default=False, default=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Activity",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=50)),
                ("summary", models.TextField()),
                ("path", models.CharField(blank=True, max_length=200)),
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
                "verbose_name_plural": "activity",
                "indexes": [
                    models.Index(fields=["organization", "kind", "-created_at"], name="activity_by_kind"),
                    models.Index(fields=["organization", "created_by", "-created_at"], name="activity_by_person"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_activity"),
                ],
                "constraints": [
                    core.guards.Refuses(name="organizations_activity_kept", statements="UPDATE OR DELETE OR TRUNCATE"),
                    models.UniqueConstraint(fields=("organization", "id"), name="organizations_activity_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="organizations_activity_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("member", "Member"), ("admin", "Admin")], max_length=10
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="organizations.organization",
                    ),
                ),
            ],
            options={
                "verbose_name": "person",
                "verbose_name_plural": "people",
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "user"), name="one_membership_a_person"),
                    core.guards.Refuses(name="membership_is_kept", statements="DELETE OR TRUNCATE"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("email", models.EmailField(max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("member", "Member"), ("admin", "Admin")], max_length=10
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                ("accepted_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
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
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_invitation")],
                "constraints": [
                    core.guards.Refuses(name="organizations_invitation_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(
                        columns=["accepted_at", "revoked_at"], name="organizations_invitation_frozen"
                    ),
                    models.UniqueConstraint(fields=("organization", "id"), name="organizations_invitation_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="organizations_invitation_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("prefix", models.CharField(max_length=12)),
                ("key_hash", models.CharField(max_length=64, unique=True)),
                (
                    "scopes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("eval:read", "Read the workspace"),
                                ("eval:write", "Create anchors, judges and labels"),
                                ("runs:write", "Fit mappings, record runs and drift, evaluate gates"),
                                ("scorer:publish", "Approve and reject"),
                            ],
                            max_length=20,
                        ),
                        size=None,
                    ),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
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
                "verbose_name": "API key",
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_apikey")],
                "constraints": [
                    core.guards.Refuses(name="organizations_apikey_kept", statements="DELETE OR TRUNCATE"),
                    core.guards.OnlyChanges(columns=["revoked_at", "last_used_at"], name="organizations_apikey_frozen"),
                    models.UniqueConstraint(fields=("organization", "id"), name="organizations_apikey_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="organizations_apikey_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ScopeGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="organizations.organization"),
                ),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("url", models.CharField(max_length=2000, verbose_name="URL")),
                (
                    "format",
                    models.CharField(
                        choices=[("standard", "Signed JSON (Standard Webhooks)"), ("slack", "Slack message")],
                        max_length=10,
                    ),
                ),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("drift_block", "A judge drifts and is blocked"),
                                ("failed_check", "A drift check could not be made"),
                                ("blocked_gate", "A release gate or a verdict is blocked"),
                                ("overridden_gate", "A release gate is overridden"),
                                ("waiting_review", "A review is waiting"),
                            ],
                            max_length=20,
                        ),
                        size=None,
                    ),
                ),
                ("secret", models.CharField(max_length=60)),
                ("is_active", models.BooleanField(default=True)),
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
                "indexes": [models.Index(fields=["organization", "-created_at", "-id"], name="newest_webhook")],
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "id"), name="organizations_webhook_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="organizations_webhook_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("last_answer", models.TextField(blank=True)),
                ("last_attempt_at", models.DateTimeField(null=True)),
                ("next_attempt_at", models.DateTimeField(null=True)),
                (
                    "activity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="organizations.activity",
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
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="organizations.webhook",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [
                    models.Index(fields=["webhook", "-created_at", "-id"], name="deliveries_of_a_webhook"),
                    models.Index(fields=["organization", "-created_at", "-id"], name="newest_delivery"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "id"), name="organizations_delivery_tenant_key"),
                    core.guards.SameOrganization(
                        column="created_by_id",
                        name="organizations_delivery_created_by_tenant",
                        target="organizations_membership",
                        target_column="user_id",
                    ),
                    core.guards.SameOrganization(
                        column="webhook_id",
                        name="organizations_delivery_webhook_tenant",
                        target="organizations_webhook",
                        target_column="id",
                    ),
                    core.guards.SameOrganization(
                        column="activity_id",
                        name="organizations_delivery_activity_tenant",
                        target="organizations_activity",
                        target_column="id",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.CheckConstraint(
                condition=models.Q(("email", django.db.models.functions.text.Lower("email"))),
                name="user_email_is_lower_case",
            ),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=core.guards.Refuses(name="user_is_kept", statements="DELETE OR TRUNCATE"),
        ),
        migrations.AlterUniqueTogether(
            name="scopegrant",
            unique_together={("user", "permission", "content_object")},
        ),
    ]
