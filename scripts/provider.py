"""Asks one release of the AWS provider about itself, through Terraform, and writes the answers as tables."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RECIPES = Path(__file__).resolve().parent.parent / "recipes"
SOURCE = "registry.terraform.io/hashicorp/aws"
INHERITED = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "TF_"))}
OFFLINE = {
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "CHECKPOINT_DISABLE": "1",
    "TF_CLI_CONFIG_FILE": os.devnull,
}
# Terraform's time grows faster than the number of resources.
BATCH = 2000
CRASH = "Plugin did not respond"


@dataclass(frozen=True)
class Provider:
    """An initialised folder with one release of the provider."""

    terraform: Path
    folder: Path

    def run(self, *arguments: str, check: bool = True, environment: Mapping[str, str] | None = None) -> str:
        done = subprocess.run(
            [self.terraform, *arguments],
            cwd=self.folder,
            env={**INHERITED, **OFFLINE, **(environment or {})},
            capture_output=True,
            text=True,
            check=False,
        )
        if check and done.returncode != 0:
            raise SystemExit(f"terraform {arguments[0]} failed:\n{done.stderr}")
        return done.stdout

    def version(self) -> str:
        return str(json.loads(self.run("version", "-json"))["provider_selections"][SOURCE])

    def schema(self) -> Json:
        return dict(json.loads(self.run("providers", "schema", "-json"))["provider_schemas"][SOURCE])

    def write(self, resources: Sequence[Json]) -> None:
        """One file for each, named by its position: Terraform parses a file again for every error in it."""
        for stale in self.folder.glob("[0-9]*.tf.json"):
            stale.unlink()
        for position, resource in enumerate(resources):
            named = {kind: {f"p{position}": body} for kind, body in resource.items()}
            (self.folder / f"{position}.tf.json").write_text(json.dumps({"resource": named}))

    def errors(self, resources: Sequence[Json]) -> list[set[str]]:
        """What `validate` says of each resource."""
        return [found for start in range(0, len(resources), BATCH) for found in self.batch(resources[start:][:BATCH])]

    def batch(self, resources: Sequence[Json]) -> list[set[str]]:
        self.write(resources)
        found: list[set[str]] = [set() for _ in resources]
        for said in json.loads(self.run("validate", "-json", check=False))["diagnostics"]:
            if said["summary"] == CRASH and len(resources) > 1:
                middle = len(resources) // 2
                return self.batch(resources[:middle]) + self.batch(resources[middle:])
            if said["severity"] == "error" and "range" in said:
                position = int(said["range"]["filename"].partition(".")[0])
                found[position].add(f"{said['summary']}: {said['detail']}")
        return found


@contextmanager
def installed(terraform: Path, plugins: Path) -> Iterator[Provider]:
    with tempfile.TemporaryDirectory() as folder:
        provider = Provider(terraform.absolute(), Path(folder))
        requirement = {"terraform": {"required_providers": {"aws": {"source": SOURCE}}}}
        (provider.folder / "versions.tf.json").write_text(json.dumps(requirement))
        provider.run("init", "-no-color", f"-plugin-dir={plugins.absolute()}")
        yield provider


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("terraform", type=Path, help="the terraform binary")
    parser.add_argument("plugins", type=Path, nargs="+", help="one -plugin-dir for each release, oldest first")
    return parser


def releases(arguments: argparse.Namespace) -> Iterator[Provider]:
    for plugins in arguments.plugins:
        with installed(arguments.terraform, plugins) as provider:
            yield provider


def write_table(name: str, comments: Iterable[str], rows: Mapping[str, Iterable[str]]) -> None:
    lines = [f"# {comment}" for comment in comments]
    lines += [" ".join([key, *sorted(rows[key])]) for key in sorted(rows)]
    path = RECIPES / f"{name}.table"
    path.write_text("".join(f"{line}\n" for line in lines), newline="\n")
    print(f"{path}: {len(rows)} rows, {path.stat().st_size} bytes")
