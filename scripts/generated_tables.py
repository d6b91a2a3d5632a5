"""Writes the tables under recipes/generated/ that come from the AWS provider itself."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from defaults import probe_defaults
from probe import Argument, Release, probe_blocks, probe_conflicts, probe_zeros
from provider import command_line, releases, write_table
from sites import Site

Key = tuple[str, str]
Word = tuple[Key, str]

# Older releases are asked only which zeros they accept, for findings in hand-written code.
FIRST_MAJOR_FOR_IMPORTS = 5
DESCRIPTIONS = ("comment", "description")

MEANINGS = {
    "rejected": [
        'PATH=KIND: the provider rejects 0, "", false, [] or {} there.',
        "PATH=KIND/MAJORS: the releases with those major versions accept it.",
    ],
    "defaults": ["PATH=VALUE: the default of an argument whose zero is rejected. `~` stands for a space."],
    "descriptions": ['PATH=text: the argument accepts "", and has a default.'],
    "conflicts": ["PATH=OTHER: it cannot be set beside its sibling OTHER, and has no known default."],
    "needs": ["PATH=OTHER: it cannot be set without its sibling OTHER, and has no known default."],
    "blocks": ["PATH=null: an optional block that is invalid with only nulls. PATH=zero: with only zeros too."],
    "required": [
        "PATH=TYPE: a required argument. `secret` is a sensitive string at any depth; a `list` holds strings."
    ],
}


def kind(cty: Any) -> str:
    """A type as `type_of` names it."""
    return cty if isinstance(cty, str) else "map" if cty[0] == "map" else "list"


def rejected(history: list[Release]) -> Iterator[Word]:
    accepting: dict[Key, str] = defaultdict(str)
    rejecting: dict[Key, Argument] = {}
    for release in history:
        for argument in release.arguments:
            if not argument.objections:
                accepting[argument.key] += str(release.major)
            elif release.major >= FIRST_MAJOR_FOR_IMPORTS:
                rejecting[argument.key] = argument
    for key, argument in rejecting.items():
        yield key, f"{kind(argument.schema['type'])}/{accepting[key]}".rstrip("/")


def required(history: list[Release]) -> Iterator[Word]:
    """Arguments that are required in every release that has them. Of a block that is read back, only secrets are null."""
    recent = [release for release in history if release.major >= FIRST_MAJOR_FOR_IMPORTS]
    optional = {argument.key for release in recent for argument in release.arguments}
    tags = {}
    for site in (site for release in recent for site in release.sites):
        for name, each in site.required.items():
            cty, key = each["type"], (site.type, site.path(name))
            if each.get("sensitive") and cty == "string":
                tags[key] = "secret"
            elif not site.parent and (isinstance(cty, str) or cty in (["list", "string"], ["set", "string"])):
                tags[key] = kind(cty)
    return ((key, tag) for key, tag in tags.items() if key not in optional)


def relations(
    release: Release, conflicts: dict[Site, set[Key]], defaults: dict[Key, Any]
) -> Iterator[tuple[str, Word]]:
    """The words of each table that depends on defaults."""
    for argument in release.arguments:
        key, default = argument.key, defaults.get(argument.key)
        if default and argument.objections:
            yield "defaults", (key, str(default).replace(" ", "~"))
        elif default and argument.name in DESCRIPTIONS:
            yield "descriptions", (key, "text")
        # Without this zero the default would apply, and that is another setting.
        if default or argument.site.is_object:
            continue
        yield from (("needs", (key, other)) for other in argument.needs)
        yield from (("conflicts", (key, other)) for name, other in conflicts[argument.site] if name == argument.name)


def may_be_removed(argument: Argument, conflicts: dict[Site, set[Key]]) -> bool:
    in_conflict = any(argument.name in pair for pair in conflicts[argument.site])
    return bool(argument.objections or argument.needs or in_conflict or argument.name in DESCRIPTIONS)


def write(table: str, words: Iterable[Word], history: list[Release]) -> None:
    rows = defaultdict(set)
    for (resource, path), tag in words:
        rows[resource].add(f"{path}={tag}")
    versions = [each.version for each in history if table == "rejected" or each.major >= FIRST_MAJOR_FOR_IMPORTS]
    source = f"Written by scripts/generated_tables.py from AWS provider {', '.join(versions)}."
    write_table(f"generated/{table}", [source, *MEANINGS[table]], rows)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--moto", type=Path, required=True, help="the moto_server program")
    arguments = parser.parse_args()
    history: list[Release] = []
    tables: dict[str, list[Word]] = defaultdict(list)
    # A block that holds only nulls or zeros may be valid in one release; the newest decides.
    blocks: dict[Key, str] = {}
    for provider in releases(arguments):
        history.append(release := probe_zeros(provider))
        if release.major < FIRST_MAJOR_FOR_IMPORTS:
            continue
        conflicts = probe_conflicts(provider, release.sites)
        removable = [argument for argument in release.arguments if may_be_removed(argument, conflicts)]
        defaults = probe_defaults(provider, removable, arguments.moto)
        print(f"{release.version}: a plan showed the default of {len(defaults)} of {len(removable)} arguments")
        for table, word in relations(release, conflicts, defaults):
            tables[table].append(word)
        blocks |= {
            (site.type, ".".join(site.steps)): tag for site, tag in probe_blocks(provider, release.sites).items()
        }
    tables.update(rejected=list(rejected(history)), required=list(required(history)), blocks=list(blocks.items()))
    for table, words in tables.items():
        write(table, words, history)


if __name__ == "__main__":
    main()
