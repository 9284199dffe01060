"""Register a judge."""

from core.hashing import content_hash
from judges.inputs import NewJudgeConfig
from judges.models import JudgeConfig
from organizations.actors import Actor
from organizations.scopes import Scope


def create_judge_config(*, actor: Actor, new: NewJudgeConfig) -> JudgeConfig:
    actor.require(Scope.EVAL_WRITE)
    identity = {
        "provider": new.provider,
        "model": new.model,
        "promptTemplate": new.prompt_template,
        "settings": new.settings,
        "scoreScale": new.score_scale,
        "parser": new.parser,
    }
    return JudgeConfig.objects.create(
        **actor.stamp,
        name=new.name,
        prompt_template=new.prompt_template,
        provider=new.provider or "",
        model=new.model or "",
        settings=new.settings,
        score_scale=new.score_scale,
        parser=new.parser,
        config_hash=content_hash(identity),
    )
