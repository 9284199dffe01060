"""Each subject's module declares its own routes."""

import importlib
import pkgutil

from django.urls import URLPattern, URLResolver


def routes_in(package_name: str) -> list[URLPattern | URLResolver]:
    """The `urlpatterns` of every module in a package."""
    package = importlib.import_module(package_name)
    modules = (
        importlib.import_module(f"{package_name}.{info.name}") for info in pkgutil.iter_modules(package.__path__)
    )
    return [route for module in modules for route in getattr(module, "urlpatterns", [])]
