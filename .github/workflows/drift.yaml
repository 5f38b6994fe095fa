# This file works in any project whose requirements.txt installs pulumi-inference.
name: drift

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  drift:
    if: vars.PULUMI_BACKEND_URL != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, staging, prod, npu]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt
      - name: Fail where the cluster differs from main
        env:
          STACK: ${{ matrix.stack }}
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
          KUBECONFIG_CONTENT: ${{ secrets.KUBECONFIG }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          (umask 077 && printenv KUBECONFIG_CONTENT > "$KUBECONFIG")
          .venv/bin/pulumi-inference preview --stack "$STACK" --expect-no-changes >> "$GITHUB_STEP_SUMMARY"
