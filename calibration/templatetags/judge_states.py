from django import template

from calibration.rules.states import JudgeState
from calibration.selectors.history import key_states
from judges.models import JudgeConfig

register = template.Library()


@register.inclusion_tag("calibration/parts/judge_states.html", takes_context=True)
def judge_states(context: template.Context, judge: JudgeConfig) -> dict[str, object]:
    """The judge's state under each mapping key, with the step that would change it."""
    return {"actor": context["actor"], "judge": judge, "states": key_states(judge), "unfitted": JudgeState.UNCALIBRATED}
