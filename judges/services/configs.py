"""Register a judge."""

from judges.identity import config_hash
from judges.inputs import NewJudgeConfig
from judges.models import JudgeConfig
from organizations.actors import Actor
from organizations.scopes import Scope


def create_judge_config(*, actor: Actor, new: NewJudgeConfig) -> JudgeConfig:
    actor.require(Scope.EVAL_WRITE)
    return JudgeConfig.objects.create(
        **actor.stamp,
        name=new.name,
        prompt_template=new.prompt_template,
        provider=new.provider or "",
        model=new.model or "",
        settings=new.settings,
        score_scale=new.score_scale,
        parser=new.parser,
        config_hash=config_hash(new),
    )
