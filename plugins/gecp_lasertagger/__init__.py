"""LaserTagger (Malmi et al., 2019): keep or delete each word, and add a phrase before it."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [
        Spec(
            "lasertagger",
            "gecp_lasertagger.model:LaserTagger",
            "LaserTagger: keep, delete, add phrases",
        )
    ]
