"""The command `schema`."""

import argparse
import json

from pulumi_inference.spec.schema import document_schema


def run(_: argparse.Namespace) -> bool:
    print(json.dumps(document_schema(), indent=2))
    return True
