"""The base of every model's admin: one organization's rows, read-only but for actions that call services."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.text import capfirst

from core.errors import NotFoundError
from core.ui.pages import form_page, render_page
from organizations.actors import Actor
from organizations.admin import lists
from organizations.admin.actions import Action, Secret
from organizations.admin.site import actor_of
from organizations.admin.values import is_large, label, large_value, record_name, record_url, shown
from organizations.scopes import Scope
from organizations.views.access import refusals_shown_on

WAITING_SHOWN = 10


class TenantAdmin(admin.ModelAdmin):
    """Django's own list counts its rows and its forms save models, so the workspace's tables and forms stand in."""

    ordering = ("-created_at",)
    about = ""
    # What the person needs besides the admin role.
    scope: Scope | None = Scope.EVAL_READ
    # Foreign keys by which an index narrows the list. The parent's page links here.
    parents: ClassVar[Sequence[str]] = ()
    needs_parent = False
    # The rows that await an admin's decision.
    undecided: models.Q | None = None
    record_actions: ClassVar[Sequence[Action]] = ()
    # With these, `add(actor, **cleaned_data)` makes a new record.
    add_label = ""
    add_form: type[forms.Form] | None = None

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        return self.model._default_manager.filter(organization=actor_of(request).organization)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.admin_site.has_permission(request) and self.scope in (None, *actor_of(request).scopes)

    has_module_permission = has_view_permission

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.add_form is not None

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_change_permission

    def get_urls(self) -> list[Any]:
        app, model = self.opts.app_label, self.opts.model_name
        routes = {
            "changelist": ("", self.changelist_view),
            "change": ("<str:object_id>/change/", self.change_view),
        }
        if self.record_actions:
            routes["act"] = ("<str:object_id>/<slug:name>/", self.action_view)
        if self.add_form:
            routes["add"] = ("add/", self.add_view)
        return [
            path(f"{app}/{model}/{route}", self.admin_site.admin_view(self._scoped(view)), name=f"{app}_{model}_{name}")
            for name, (route, view) in routes.items()
        ]

    def url(self, name: str, *args: Any) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}", args=args)

    @property
    def title(self) -> str:
        return capfirst(str(self.opts.verbose_name_plural))

    def find(self, request: HttpRequest, object_id: str) -> Any:
        if (record := self.get_object(request, object_id)) is None:
            raise NotFoundError(f"There is no such {self.opts.verbose_name} in this organization.")
        return record

    def waiting(self, request: HttpRequest) -> list[tuple[str, str, str, Any]]:
        if self.undecided is None:
            return []
        rows = lists.light(self, self.get_queryset(request), ["created_by"]).filter(self.undecided)
        newest = rows.order_by("-created_at")[:WAITING_SHOWN]
        return [(capfirst(str(self.opts.verbose_name)), record_name(row), record_url(row), row) for row in newest]

    def notes(self, record: Any) -> Iterable[tuple[str, str]]:
        """What to know before acting on the record, as (tone, sentence) pairs."""
        return ()

    def secret(self, record: Any) -> Secret | None:
        return None

    def is_changing(self, record: Any) -> bool:
        """A worker is about to change the record, so its page keeps itself up to date."""
        return False

    def add(self, actor: Actor, **values: Any) -> models.Model:
        raise NotImplementedError

    def add_link(self, request: HttpRequest) -> tuple[str, str] | None:
        return (self.add_label, self.url("add")) if self.add_form else None

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        assert self.add_form
        form = self.add_form(request.POST or None)
        if form.is_valid():
            with refusals_shown_on(form):
                return redirect(record_url(self.add(actor_of(request), **form.cleaned_data)))
        crumbs = [(self.title, self.url("changelist"))]
        title = self.add_label
        return form_page(request, form, title=title, submit=title, crumbs=crumbs, template="admin/add_form.html")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return self.page(request, "admin/change_list.html", title=self.title, **lists.context(self, request))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return self._record_page(request, self.find(request, object_id), {})

    def action_view(self, request: HttpRequest, object_id: str, name: str) -> HttpResponse:
        record = self.find(request, object_id)
        action = next((each for each in self.record_actions if each.name == name), None)
        if action is None:
            raise NotFoundError("There is nothing at this address.")
        if request.method != "POST":
            return redirect(record_url(record))
        form = action.form_for(record, request.POST)
        if form.is_valid():
            with refusals_shown_on(form):
                outcome = action.run(actor_of(request), record, **form.cleaned_data)
                if isinstance(outcome, Secret):
                    return self._record_page(request, record, {}, secret=outcome)
                if isinstance(outcome, models.Model):
                    return redirect(record_url(outcome))
                messages.success(request, outcome)
                return redirect(self.after_action(request, record))
        return self._record_page(request, record, {action.name: form})

    def after_action(self, request: HttpRequest, record: Any) -> str:
        return record_url(record)

    def page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        return render_page(request, template, self.admin_site.each_context(request) | {"admin": self} | context)

    def _scoped(self, view: Any) -> Any:
        def scoped(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if self.scope:
                actor_of(request).require(self.scope)
            return view(request, **arguments)

        return scoped

    def _record_page(
        self, request: HttpRequest, record: Any, refused: dict[str, forms.Form], secret: Secret | None = None
    ) -> HttpResponse:
        hidden = {"organization", *(self.exclude or ())}
        fields = [field for field in self.opts.concrete_fields if field.name not in hidden]
        names = [field.name for field in fields if not is_large(field)]
        facts = self.fields or sorted(names, key=lambda name: name in ("created_by", "created_at", "id"))
        actions = [
            (each, refused.get(each.name) or each.form_for(record), self.url("act", record.pk, each.name))
            for each in self.record_actions
            if each.name in refused or each.offered(record)
        ]
        return self.page(
            request,
            "admin/change_form.html",
            title=record_name(record),
            crumbs=[(self.title, self.url("changelist"))],
            record=record,
            record_url=record_url(record),
            secret=secret or self.secret(record),
            is_changing=self.is_changing(record),
            notes=self.notes(record),
            facts=[(label(self, str(name)), shown(record, str(name), self)) for name in facts],
            blocks=[(label(self, field.name), large_value(record, field.name)) for field in fields if is_large(field)],
            children=lists.children(self, record),
            actions=actions,
            has_forms=any(form.fields for _, form, _ in actions),
        )


class BulkAdmin(TenantAdmin):
    """Rows that come by the million are listed one parent at a time, the newest unless another is chosen."""

    needs_parent = True
