from pathlib import Path

from pulumi_inference import deploy_stack

deploy_stack(Path(__file__).resolve().parent / "stacks")
