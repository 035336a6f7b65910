"""Prints ops/shipped/descriptions.jsonl: a line for each op, and then one for each config."""

import json
import sys

from tilefuzz.descriptions import source
from tilefuzz.descriptions.declare import DECLARED
from tilefuzz.target import Json


def lines() -> list[Json]:
    ops = []
    for op in DECLARED.ops:
        assert op.reference is not None
        name = op.json["name"]
        line: Json = {"op": _without(op.json, "file")}
        line["reference"] = source.reference_source(name, op.reference)
        ops.append(
            line | ({"call": source.call_source(name, op.ttnn_call)} if op.ttnn_call else {})
        )
    configs: dict[str, Json] = {}
    for config in DECLARED.configs:
        shared = _without(config.json, "file") | {"op": "any"}
        configs.setdefault(json.dumps(shared), {"config": shared, "ops": []})["ops"].append(
            config.json["op"]
        )
    return [*ops, *configs.values()]


def _without(description: Json, key: str) -> Json:
    return {other: value for other, value in description.items() if other != key}


if DECLARED.mistakes:
    sys.exit("\n".join(DECLARED.mistakes))
for line in lines():
    print(json.dumps(line, separators=(",", ":")))
