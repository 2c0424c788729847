"""English word lists."""

ARTICLES = frozenset({"a", "an", "the"})
PREPOSITIONS = frozenset(
    "about above across after against along among around as at before behind below beside between "
    "beyond by despite down during except for from in inside into near of off on onto out outside "
    "over since through throughout to toward towards under until up upon with "
    "within without".split()
)
DETERMINERS = ARTICLES | frozenset(
    "this that these those my your his her its our their some any each every no many much few "
    "several both all another".split()
)
PRONOUNS = frozenset(
    "i me you he him she it we us they them mine yours hers ours theirs myself yourself himself "
    "herself itself ourselves yourselves themselves who whom whose which what someone something "
    "anyone anything everyone everything nothing nobody somebody anybody everybody".split()
)
CONJUNCTIONS = frozenset(
    "and but or nor so because although though while whereas if unless whether than when where "
    "why how whenever wherever".split()
)
MODALS = frozenset("can could may might must shall should will would".split())
BE = frozenset("am is are was were be been being".split())
PRIMARY_VERBS = BE | {"do", "does", "did", "has", "have", "had"}
AUXILIARIES = MODALS | frozenset("am is are was were do does did has have had 's ca wo".split())
WH_WORDS = frozenset("who what when where why how which whose whom".split())
CLOSED_CLASS = DETERMINERS | PREPOSITIONS | PRONOUNS | CONJUNCTIONS | MODALS | {"not", "there"}

UNCOUNTABLE = frozenset(
    "advice equipment evidence furniture homework housework information knowledge luggage money "
    "music progress research software traffic transport weather".split()
)


def _confusion_sets(text: str) -> dict[str, list[str]]:
    """Parse entries of the form `correct>wrong,wrong`. A repeated word is drawn more often."""
    return {word: wrong.split(",") for word, wrong in (entry.split(">") for entry in text.split())}


AGREEMENT = _confusion_sets(
    "is>are,be are>is,is,be am>is,are was>were,were,is were>was,was,are has>have have>has does>do "
    "do>does this>these these>this those>that"
)
PREPOSITION_ERRORS = _confusion_sets(
    "in>on,at,to,of on>in,at,of at>in,on,to to>for,at,in,with for>to,of,since,during "
    "of>for,in,from,about with>by,to,of from>of,by,than about>of,on,for by>with,in,from "
    "since>for,from during>in,while into>in,to than>then,that"
)
CONFUSED = _confusion_sets(
    "their>there,they there>their your>you too>to then>than lose>loose whether>weather "
    "weather>whether affect>effect effect>affect accept>except advice>advise quite>quiet "
    "quiet>quite where>were know>now,no think>thing thought>though through>trough off>of "
    "who>which which>what,who many>much much>many fewer>less another>other life>live live>life "
    "well>good me>I him>he them>they my>me make>do made>did tell>say told>said buy>by hear>here "
    "write>right piece>peace people>peoples children>childs,childrens"
)
