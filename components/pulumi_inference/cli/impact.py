"""The command `impact`."""

import argparse
import sys

from pulumi_inference.impact.assess import assess
from pulumi_inference.impact.preview import read_preview
from pulumi_inference.impact.report import report


def run(options: argparse.Namespace) -> bool:
    impact = assess(read_preview(options.file))
    sys.stdout.write(report(impact, options.max_bytes))
    return not (impact.preview.errors or (options.fail_on_outage and impact.outages))
