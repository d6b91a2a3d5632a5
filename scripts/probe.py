"""Finds out from `terraform validate` which zero values and pairs of arguments one release rejects.

The provider gives one error for each argument, so one fault can hide another. Each question
therefore gets a resource of its own, and is asked again without whatever the answer blamed.
"""

import re
from dataclasses import dataclass, field
from itertools import permutations

from provider import Json, Provider
from relations import Relation, is_about_value, plain, siblings
from sites import Filler, Site, has_zero, sample, sites, zero


@dataclass
class Argument:
    """An optional argument, and what the provider says of it."""

    site: Site
    name: str
    objections: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)

    @property
    def key(self) -> tuple[str, str]:
        return self.site.type, self.site.path(self.name)

    @property
    def schema(self) -> Json:
        return dict(self.site.optional[self.name])

    def resource(self, fill: Filler | None) -> Json:
        """A resource with what the argument needs, and with the argument unless there is no filler."""
        own = {self.name: fill(self.schema["type"])} if fill else {}
        return self.site.resource(self.site.filled(self.needs) | own)

    def is_named_in(self, message: str) -> bool:
        return self.name in re.findall(r"\w+", message)


@dataclass
class Release:
    version: str
    sites: list[Site]
    arguments: list[Argument]

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])


def errors_of(provider: Provider, resources: list[Json]) -> list[set[str]]:
    """The errors of each resource, with plain paths, asking only once about resources that are the same."""
    distinct = {repr(resource): resource for resource in resources}
    answers = dict(zip(distinct, provider.errors(list(distinct.values())), strict=True))
    return [set(map(plain, answers[repr(resource)])) for resource in resources]


def probe_zeros(provider: Provider) -> Release:
    places = list(sites(provider.schema()))
    arguments = asking = [
        Argument(site, name) for site in places for name, each in site.optional.items() if has_zero(each["type"])
    ]
    while asking:
        answers = errors_of(provider, [argument.resource(fill) for argument in asking for fill in (None, zero)])
        again = []
        for argument, without, with_zero in zip(asking, answers[::2], answers[1::2], strict=True):
            caused = with_zero - without
            argument.objections = set(filter(is_about_value, caused))
            groups = [group for group in siblings(argument.site, caused, Relation.NEEDS) if argument.name in group]
            if needs := set().union(*groups) - {argument.name} - argument.needs:
                argument.needs |= needs
                again.append(argument)
        asking = again
    # Setting an argument lets its companions be checked. An unnamed error that any value gets is theirs.
    doubtful = [each for each in arguments if each.needs and not any(map(each.is_named_in, each.objections))]
    answers = errors_of(provider, [argument.resource(sample) for argument in doubtful])
    for argument, with_sample in zip(doubtful, answers, strict=True):
        argument.objections -= with_sample
    return Release(provider.version(), places, arguments)


def probe_conflicts(provider: Provider, places: list[Site]) -> dict[Site, set[tuple[str, str]]]:
    """The names in each site that exclude each other, in both orders."""
    pairs: dict[Site, set[tuple[str, str]]] = {site: set() for site in places}
    asking = {(site, "", frozenset([*site.optional, *site.blocks])) for site in places}
    while questions := [question for question in asking if len(question[2]) > 1]:
        answers = errors_of(provider, [site.resource(site.filled(set(names))) for site, _, names in questions])
        asking = set()
        for (site, _, _), errors in zip(questions, answers, strict=True):
            for group in siblings(site, errors, Relation.EXCLUDES):
                pairs[site].update(permutations(group, 2))
        for site, subject, names in questions:
            for name in [subject] if subject else names:
                if blamed := {other for other in names if (name, other) in pairs[site]}:
                    asking.add((site, name, names - blamed))
    return pairs


def probe_blocks(provider: Provider, places: list[Site]) -> dict[Site, str]:
    """The optional blocks that are invalid with nothing but nulls, as "null", or with zeros too, as "zero"."""
    places = [site for site in places if site.is_optional_block and not site.holds_secret]
    samples = errors_of(provider, [site.resource({}) for site in places])
    filled = [{name: zero(each["type"]) for name, each in site.required.items()} for site in places]
    zeros = errors_of(provider, [site.resource(values) for site, values in zip(places, filled, strict=True)])
    found = {}
    for site, with_samples, with_zeros in zip(places, samples, zeros, strict=True):
        needs_block = any(nested.get("min_items") for nested in site.blocks.values())
        if needs_block or any(map(is_about_value, with_zeros - with_samples)):
            found[site] = "zero"
        elif site.required or any(siblings(site, with_samples, Relation.ONE_OF)):
            found[site] = "null"
    return found
