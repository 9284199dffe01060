import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.fields
import core.guards


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("organizations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
    ]
