"""Finds out from `terraform plan` what an argument becomes when it is left out. The schema does not say."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from probe import Argument, errors_of
from provider import CRASH, Json, Provider
from relations import Relation, related
from sites import Site

# Unknown until apply, and of any type, so it passes every check on values.
UNKNOWN = "${jsondecode(timestamp())}"
REPAIRS = 4
BATCH = 400


def unknown(_: Any) -> str:
    return UNKNOWN


@contextmanager
def emulator(moto_server: Path) -> Iterator[dict[str, str]]:
    """Runs emulated AWS on loopback, since some types call AWS while planning, and yields its environment."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [str(moto_server), "-H", host, "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection((host, port)):
                    break
                time.sleep(0.2)
            else:
                raise SystemExit(f"{moto_server} did not start")
            yield dict.fromkeys(["AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY"], f"http://{host}:{port}") | {
                "AWS_ACCESS_KEY_ID": "test",
                "AWS_SECRET_ACCESS_KEY": "test",
                "AWS_REGION": "us-east-1",
                "AWS_MAX_ATTEMPTS": "1",
            }
        finally:
            server.terminate()


def supply(site: Site, body: Json, steps: list[str]) -> None:
    """Adds the argument or block at that path, and the blocks on the way to it."""
    name, *rest = steps
    for key, value in site.filled({name}, unknown).items():
        body.setdefault(key, value)
    for child in site.children():
        if rest and child.name == name and not child.is_object and name in body:
            supply(child, body[name][0], rest)


def bare(argument: Argument) -> Json:
    return argument.site.resource({}, unknown)


def padded(argument: Argument) -> Json:
    """With every other top-level argument unknown, for the types that ask for more when they plan."""
    kind, path = argument.key
    others = set(argument.site.root.optional) - {path}
    return {kind: argument.site.root.filled(others, unknown) | bare(argument)[kind]}


def plannable(provider: Provider, asking: list[tuple[Argument, Json]]) -> list[tuple[Argument, Json]]:
    """The resources that are valid once they have what their errors ask for, short of the argument itself."""
    valid = []
    for _ in range(REPAIRS):
        answers = errors_of(provider, [resource for _, resource in asking])
        valid += [question for question, errors in zip(asking, answers, strict=True) if not errors]
        failed = [(*question, errors) for question, errors in zip(asking, answers, strict=True) if errors]
        for argument, resource, errors in failed:
            kind, own = argument.key
            wanted = [path for group in related(errors, Relation.NEEDS) for path in group]
            wanted += [min(group - {own}) for group in related(errors, Relation.ONE_OF) if group != {own}]
            for path in sorted(set(wanted) - {own}):
                supply(argument.site.root, resource[kind], path.split("."))
        asking = [(argument, resource) for argument, resource, _ in failed]
    return valid


def planned(provider: Provider, resources: list[Json], aws: dict[str, str]) -> list[Json | None]:
    """The values that each resource would be created with. One that fails to plan spares the others."""
    waiting = list({repr(resource): resource for resource in resources}.values())
    values = {}
    while batch := waiting[:BATCH]:
        provider.write(batch)
        log = provider.run("plan", "-json", "-out=plan", "-input=false", "-parallelism=1", check=False, environment=aws)
        for change in json.loads(provider.run("show", "-json", "plan")).get("resource_changes", []):
            values[repr(batch[int(change["name"][1:])])] = change["change"]["after"]
        # An unknown value makes a few types crash the provider. The rest of the batch is planned again.
        said = [json.loads(line).get("diagnostic", {}) for line in log.splitlines()]
        crashed = {each["address"].partition(".")[0] for each in said if each.get("summary") == CRASH}
        rest = waiting if crashed else waiting[BATCH:]
        waiting = [resource for resource in rest if repr(resource) not in values and crashed.isdisjoint(resource)]
    return [values.get(repr(resource)) for resource in resources]


def block_at(steps: list[str], values: Json | None) -> Json | None:
    for step in steps:
        nested = (values or {}).get(step)
        values = next(iter(nested), None) if isinstance(nested, list) else nested
    return values


def probe_defaults(provider: Provider, arguments: list[Argument], moto_server: Path) -> dict[tuple[str, str], Any]:
    """The default of each argument, null for none. An argument is missing where no plan showed it."""
    defaults = {}
    with emulator(moto_server) as aws:
        for build in (bare, padded):
            questions = plannable(provider, [(each, build(each)) for each in arguments if each.key not in defaults])
            plans = planned(provider, [resource for _, resource in questions], aws)
            for (argument, _), values in zip(questions, plans, strict=True):
                if (block := block_at(argument.site.steps, values)) is not None:
                    defaults[argument.key] = block.get(argument.name)
    return defaults
