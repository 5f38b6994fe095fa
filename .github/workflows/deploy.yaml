# This file works in any project whose requirements.txt installs pulumi-inference.
name: deploy

on:
  push:
    branches: [main]

permissions: {}

# An update is never cancelled halfway, and two never run at once.
concurrency:
  group: deploy

jobs:
  deploy:
    if: vars.PULUMI_BACKEND_URL != '' && vars.DEPLOY_ON_MERGE == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    environment: ${{ matrix.stack }}
    permissions:
      actions: read
      contents: read
      pull-requests: read
    strategy:
      # In this order, and a failure stops the stacks after it.
      max-parallel: 1
      matrix:
        stack: [dev, staging, prod, npu]
    env:
      STACK: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt
      - name: Fetch the preview that was reviewed
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          touch "$RUNNER_TEMP/reviewed.txt"
          head=$(gh api "repos/$GH_REPO/commits/$GITHUB_SHA/pulls" --jq 'map(select(.merged_at))[0].head.sha // empty')
          test -n "$head" || exit 0
          run=$(gh run list --workflow preview.yaml --commit "$head" --status success --limit 1 \
            --json databaseId --jq '.[0].databaseId // empty')
          test -n "$run" || exit 0
          gh run download "$run" --name reviewed --dir "$RUNNER_TEMP/download"
          mv "$RUNNER_TEMP/download/reviewed.txt" "$RUNNER_TEMP/reviewed.txt"
      - name: Update, if the changes are the reviewed ones
        shell: bash # With pipefail.
        env:
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
          KUBECONFIG_CONTENT: ${{ secrets.DEPLOY_KUBECONFIG }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          (umask 077 && printenv KUBECONFIG_CONTENT > "$KUBECONFIG")
          .venv/bin/pulumi-inference up --stack "$STACK" --yes --reviewed-plan "$RUNNER_TEMP/reviewed.txt" \
            | tee -a "$GITHUB_STEP_SUMMARY"
