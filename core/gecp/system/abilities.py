"""The metaclass of the Protocols that name a plugin's optional abilities."""

from typing import TYPE_CHECKING, Protocol

from typing_extensions import get_protocol_members

if TYPE_CHECKING:
    from abc import ABCMeta as ProtocolMeta
else:
    ProtocolMeta = type(Protocol)


class Ability(ProtocolMeta):
    """Makes `isinstance` see members that a wrapper offers through `__getattr__`.

    Protocols stopped doing so in Python 3.12, and a plugin must work alike on every version.
    """

    def __instancecheck__(cls, instance: object) -> bool:
        return all(hasattr(instance, member) for member in get_protocol_members(cls))
