# This file works in any project whose requirements.txt installs pulumi-inference.
name: preview

on: pull_request

permissions: {}

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  STACKS: dev staging prod npu

jobs:
  # Needs no credentials, so forks get it too.
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt
      - name: Check
        run: |
          read -ra stacks <<< "$STACKS"
          .venv/bin/pulumi-inference check "${stacks[@]/#/--stack=}"

  preview:
    if: github.event.pull_request.head.repo.full_name == github.repository && vars.PULUMI_BACKEND_URL != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt
      - name: Preview
        shell: bash # With pipefail.
        env:
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
          KUBECONFIG_CONTENT: ${{ secrets.KUBECONFIG }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          (umask 077 && printenv KUBECONFIG_CONTENT > "$KUBECONFIG")
          read -ra stacks <<< "$STACKS"
          .venv/bin/pulumi-inference preview "${stacks[@]/#/--stack=}" --save-plan "$RUNNER_TEMP/reviewed.txt" \
            | tee -a "$RUNNER_TEMP/report.md" "$GITHUB_STEP_SUMMARY"
      # The workflow deploy compares its own preview with this one.
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: reviewed
          path: ${{ runner.temp }}/reviewed.txt
          retention-days: 30
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: report
          path: ${{ runner.temp }}/report.md
          retention-days: 1

  # Apart from the preview, so that the pull request's code never holds a token that can write.
  comment:
    needs: preview
    if: ${{ !cancelled() && needs.preview.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: report
      - name: Keep one comment up to date
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: <!-- pulumi-inference -->
        run: |
          { echo "$MARK"; cat report.md; } > comment.md
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id' | head -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
