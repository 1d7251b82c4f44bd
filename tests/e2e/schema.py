"""Prints, for each TOML text in the JSON list on standard input, what the schema says against it."""

import json
import sys
import tomllib

from jsonschema import Draft7Validator

schema, texts = json.load(sys.stdin)
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
complaints = [
    [f"{error.json_path}: {error.message}" for error in validator.iter_errors(tomllib.loads(text))]
    for text in texts
]
json.dump(complaints, sys.stdout)
