"""Break-It-Fix-It with LM-Critic (Yasunaga et al., 2021), which learns from unlabelled text."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [Spec("bifi", "gecp_bifi.trainer:BreakItFixIt", "Break-It-Fix-It, on unlabelled text")]
