"""Writes recipes/aws/schema.table: which attributes of each AWS type are no scalars, in any release."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from provider import Json, command_line, releases, write_table

SCALAR = "scalar"
# A type with more words, such as a WAF rule or a QuickSight dashboard, loses its deepest levels.
MOST_WORDS = 80


def shapes_of_type(path: str, cty: Any) -> Iterator[tuple[str, str]]:
    match cty:
        case "string" | "number" | "bool":
            yield path, SCALAR
        case ["list" | "set", "string" | "number" | "bool"]:
            yield path, "list"
        case ["list" | "set", ["object", members]]:
            yield path, "objects"
            for name, member in members.items():
                yield from shapes_of_type(f"{path}.{name}", member)
        case ["map", _]:
            yield path, "map"
        case _:
            yield path, "other"


def shapes_of_block(block: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, attribute in block.get("attributes", {}).items():
        yield from shapes_of_type(prefix + name, attribute.get("type"))
    for name, nested in block.get("block_types", {}).items():
        yield prefix + name, "block"
        yield from shapes_of_block(nested["block"], f"{prefix}{name}.")


def blocks_by_key(schema: Json) -> Iterator[tuple[str, Json]]:
    yield "provider.aws", schema["provider"]["block"]
    for prefix, section in [("", "resource_schemas"), ("data.", "data_source_schemas")]:
        for name, entry in schema[section].items():
            yield prefix + name, entry["block"]


def agreed(shapes: set[str]) -> str:
    if shapes == {"block", "objects"}:
        return "objects"
    return next(iter(shapes)) if len(shapes) == 1 else "other"


def words(shapes: dict[str, set[str]]) -> list[str]:
    found = [f"{path}={tag}" for path, seen in shapes.items() if (tag := agreed(seen)) != SCALAR]
    depth = max((word.count(".") for word in found), default=0)
    while len(found) > MOST_WORDS and depth > 1:
        found = [word for word in found if word.count(".") < depth]
        depth -= 1
    return found


def main() -> None:
    shapes: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    versions = []
    for provider in releases(command_line(__doc__).parse_args()):
        versions.append(provider.version())
        for key, block in blocks_by_key(provider.schema()):
            row = shapes[key]
            for path, shape in shapes_of_block(block):
                row[path].add(shape)
    comments = [
        f"Written by scripts/schema_table.py from AWS provider {', '.join(versions)}.",
        f"Attributes that are no scalars. A type with more than {MOST_WORDS} loses its deepest levels.",
    ]
    write_table("aws/schema", comments, {key: words(row) for key, row in shapes.items()})


if __name__ == "__main__":
    main()
