"""Reads which arguments need or exclude each other out of the provider's error messages."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from sites import Site


class Relation(Enum):
    EXCLUDES = auto()
    NEEDS = auto()
    ONE_OF = auto()


# Both of the provider's SDKs, in the wording of every release. Each group holds paths, split by commas.
WORDINGS = [
    (Relation.EXCLUDES, r'"(\S+)": conflicts with (\S+)'),
    (Relation.EXCLUDES, r"only one of `(\S+)` can be specified"),
    (Relation.EXCLUDES, r'Attribute "(\S+)" cannot be specified when "(\S+)" is specified'),
    (Relation.EXCLUDES, r"\d+ attributes specified when one \(and only one\) of \[(\S+)\]"),
    (Relation.EXCLUDES, r"attributes cannot be configured together: \[(\S+)\]"),
    (
        Relation.EXCLUDES,
        r"Invalid Attribute Combination: Exactly one of these attributes must be configured: \[(\S+)\]",
    ),
    (Relation.NEEDS, r"all of `(\S+)` must be specified"),
    (Relation.NEEDS, r'Attribute "(\S+)" must be specified when "(\S+)" is specified'),
    (Relation.NEEDS, r"attributes must be configured together: \[(\S+)\]"),
    (Relation.ONE_OF, r"one of `(\S+)` must be specified"),
    (Relation.ONE_OF, r"No attribute specified when one \(and only one\) of \[(\S+)\]"),
    (Relation.ONE_OF, r"one (?:attribute out of|of these attributes must be configured:) \[(\S+)\]"),
]
INDEX = re.compile(r"\[Value\(.*?\)\]|\[[\d*]+\]|\.\d+\b")
STEP_BACK = re.compile(r"\w+\.<\.")


def plain(message: str) -> str:
    """The message with every path as names and dots."""
    message = INDEX.sub("", message)
    while STEP_BACK.search(message):
        message = STEP_BACK.sub("", message)
    return message


def related(errors: Iterable[str], relation: Relation) -> Iterator[set[str]]:
    """The paths that each error of that relation ties together."""
    for message in errors:
        found = next(((kind, hit) for kind, wording in WORDINGS if (hit := re.search(wording, message))), None)
        if found and found[0] is relation:
            yield set(",".join(found[1].groups()).split(","))


def siblings(site: Site, errors: Iterable[str], relation: Relation) -> Iterator[set[str]]:
    """The same, as names in the site. A few arguments need an attribute that cannot be set at all."""
    names = {*site.block.get("attributes", {}), *site.blocks} - set(site.required)
    for paths in related(errors, relation):
        yield {name for name in names if site.path(name) in paths}


def is_about_value(message: str) -> bool:
    """Whether the error blames a value, and not the presence of an argument."""
    presence = (
        r"^(Missing|Conflicting|Invalid (Attribute Combination|combination)|Insufficient|Too many)|conflicts with"
    )
    return not re.search(presence, message) and not any(any(related([message], each)) for each in Relation)
