"""Asks one release of the AWS provider about itself, through Terraform, and writes the answers as tables."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RECIPES = Path(__file__).resolve().parent.parent / "recipes"
SOURCE = "registry.terraform.io/hashicorp/aws"
OFFLINE = {"CHECKPOINT_DISABLE": "1", "AWS_EC2_METADATA_DISABLED": "true", "TF_CLI_CONFIG_FILE": os.devnull}


@dataclass(frozen=True)
class Provider:
    """An initialised folder with one release of the provider. Nothing here configures it or calls AWS."""

    terraform: Path
    folder: Path

    def run(self, *arguments: str, check: bool = True) -> str:
        done = subprocess.run(
            [self.terraform, *arguments],
            cwd=self.folder,
            env=os.environ | OFFLINE,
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


@contextmanager
def installed(terraform: Path, plugins: Path) -> Iterator[Provider]:
    with tempfile.TemporaryDirectory() as folder:
        provider = Provider(terraform.absolute(), Path(folder))
        requirement = {"terraform": {"required_providers": {"aws": {"source": SOURCE}}}}
        (provider.folder / "versions.tf.json").write_text(json.dumps(requirement))
        provider.run("init", "-no-color", f"-plugin-dir={plugins.absolute()}")
        yield provider


def releases(description: str | None) -> Iterator[Provider]:
    """Each release that the command line names, in its order."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("terraform", type=Path, help="the terraform binary")
    parser.add_argument("plugins", type=Path, nargs="+", help="one -plugin-dir for each release, oldest first")
    arguments = parser.parse_args()
    for plugins in arguments.plugins:
        with installed(arguments.terraform, plugins) as provider:
            yield provider


def write_table(name: str, comments: Iterable[str], rows: Mapping[str, Iterable[str]]) -> None:
    lines = [f"# {comment}" for comment in comments]
    lines += [" ".join([key, *sorted(rows[key])]) for key in sorted(rows)]
    path = RECIPES / f"{name}.table"
    path.write_text("".join(f"{line}\n" for line in lines), newline="\n")
    print(f"{path}: {len(rows)} rows, {path.stat().st_size} bytes")
