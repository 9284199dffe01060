"""Leads on from the page where a first step ended."""

from django import template

from gates.selectors.overview import progress
from gates.views.first_steps import Step, first_steps

register = template.Library()


@register.simple_tag(takes_context=True)
def next_first_step(context: template.Context) -> Step | None:
    """None where the page at hand is that step."""
    actor, here = context["actor"], context["request"].path
    steps = first_steps(actor, progress(actor.organization))
    return next((step for step in steps if step.action and step.action.url != here), None)
