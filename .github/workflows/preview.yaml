name: preview

on: pull_request

permissions: {}

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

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
      - run: make check

  preview:
    if: github.event.pull_request.head.repo.full_name == github.repository && vars.PULUMI_BACKEND_URL != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, staging, prod, npu]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Preview
        env:
          STACK: ${{ matrix.stack }}
          MAX_BYTES: 16000 # All stacks share one comment of 65,536 characters.
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
          KUBECONFIG_CONTENT: ${{ secrets.KUBECONFIG }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          (umask 077 && printenv KUBECONFIG_CONTENT > "$KUBECONFIG")
          make preview STACK="$STACK" > "$RUNNER_TEMP/$STACK.md" || failed=1
          test -s "$RUNNER_TEMP/$STACK.md" || echo "## The preview of $STACK did not run" > "$RUNNER_TEMP/$STACK.md"
          cat "$RUNNER_TEMP/$STACK.md" >> "$GITHUB_STEP_SUMMARY"
          test -n "${failed:-}" || .venv/bin/python -m tools.planned_changes preview.json > "$RUNNER_TEMP/reviewed.txt"
          exit "${failed:-0}"
      # The workflow deploy compares its own preview with this one.
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: reviewed-${{ matrix.stack }}
          path: ${{ runner.temp }}/reviewed.txt
          retention-days: 30
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: impact-${{ matrix.stack }}
          path: ${{ runner.temp }}/${{ matrix.stack }}.md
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
          pattern: impact-*
          path: reports
          merge-multiple: true
      - name: Keep one comment up to date
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: <!-- pulumi-inference -->
        run: |
          { echo "$MARK"; for report in reports/*.md; do cat "$report"; echo; done; } > comment.md
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id' | head -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
