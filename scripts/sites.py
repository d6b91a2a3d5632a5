"""The places in a resource where arguments can stand, and the smallest configuration that reaches each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from provider import Json

# A type with more nested blocks, such as a WAF rule or a QuickSight dashboard, loses its deepest levels.
MOST_SITES = 150

Filler = Callable[[Any], Any]


def sample(cty: Any) -> Any:
    """A known value that is not zero. It need not be valid: its errors are the same in every probe."""
    match cty:
        case "number":
            return 1
        case "bool":
            return True
        case ["list" | "set", element]:
            return [sample(element)]
        case ["map", element]:
            return {"x": sample(element)}
        case ["object", members]:
            return dict.fromkeys(members)
        case _:
            return "x"


def has_zero(cty: Any) -> bool:
    return bool(cty != "dynamic" and cty[0] != "object")


def zero(cty: Any) -> Any:
    if isinstance(cty, list):
        return {} if cty[0] == "map" else []
    return {"number": 0, "bool": False}.get(cty, "")


def smallest(block: Json, fill: Filler) -> Json:
    body = {name: fill(each["type"]) for name, each in block.get("attributes", {}).items() if each.get("required")}
    for name, nested in block.get("block_types", {}).items():
        if count := nested.get("min_items"):
            body[name] = [smallest(nested["block"], fill)] * count
    return body


@dataclass(frozen=True, eq=False)
class Site:
    """A resource's body, a nested block, or an element of an argument that is a list of objects."""

    type: str
    block: Json
    parent: "Site | None" = None
    name: str = ""
    is_object: bool = False

    @property
    def steps(self) -> list[str]:
        return [*self.parent.steps, self.name] if self.parent else []

    @property
    def root(self) -> "Site":
        return self.parent.root if self.parent else self

    def path(self, name: str) -> str:
        return ".".join([*self.steps, name])

    @property
    def optional(self) -> Json:
        """The optional arguments, without those that every type has."""
        common = () if self.parent else ("id", "region", "tags", "tags_all")
        attributes = self.block.get("attributes", {})
        return {name: each for name, each in attributes.items() if each.get("optional") and name not in common}

    @property
    def required(self) -> Json:
        return {name: each for name, each in self.block.get("attributes", {}).items() if each.get("required")}

    @property
    def holds_secret(self) -> bool:
        """Whether a null here may stand for a value that Terraform does not print."""
        own = any(each.get("sensitive") for each in self.block.get("attributes", {}).values())
        return own or any(child.holds_secret for child in self.children())

    @property
    def is_optional_block(self) -> bool:
        return self.parent is not None and not self.is_object and not self.parent.blocks[self.name].get("min_items")

    @property
    def blocks(self) -> Json:
        return {name: each for name, each in self.block.get("block_types", {}).items() if name != "timeouts"}

    def children(self) -> Iterator["Site"]:
        for name, nested in self.blocks.items():
            yield Site(self.type, nested["block"], self, name)
        for name, attribute in self.optional.items():
            match attribute["type"]:
                case ["list" | "set", ["object", members]]:
                    attributes = {member: {"type": cty, "optional": True} for member, cty in members.items()}
                    yield Site(self.type, {"attributes": attributes}, self, name, is_object=True)

    def filled(self, names: set[str], fill: Filler = sample) -> Json:
        """A value for each of these optional arguments and blocks."""
        arguments = {name: fill(each["type"]) for name, each in self.optional.items() if name in names}
        return arguments | {
            name: [smallest(each["block"], fill)] for name, each in self.blocks.items() if name in names
        }

    def resource(self, values: Json, fill: Filler = sample) -> Json:
        """A resource in JSON syntax that has these values here, and otherwise only what is required."""
        body = dict.fromkeys(self.optional) if self.is_object else smallest(self.block, fill)
        if not self.parent:
            return {self.type: body | values}
        count = self.parent.blocks.get(self.name, {}).get("min_items", 1)
        return self.parent.resource({self.name: [body | values] * count}, fill)


def sites(schema: Json) -> Iterator[Site]:
    for name, entry in schema["resource_schemas"].items():
        level, seen = [Site(name, entry["block"])], 0
        while level and (seen := seen + len(level)) <= MOST_SITES:
            yield from level
            level = [child for site in level for child in site.children()]
