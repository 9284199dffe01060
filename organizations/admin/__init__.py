"""The admin site, the base classes that every app's admin builds on, and this app's own pages."""

from organizations.admin import people, webhooks

__all__ = ["people", "webhooks"]
