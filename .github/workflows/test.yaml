name: test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, make test-newest]
    env:
      # The provider that users get. Without this, a failed download would fall back to an older build.
      SANDBOX_PROVIDER: released
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          # The tests of upgrades run the code of earlier releases.
          fetch-depth: 0
      - uses: actions/cache@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
        with:
          path: ~/.cache/pulumi-inference
          key: toolchain-${{ strategy.job-index }}-${{ hashFiles('tools/toolchain.py', 'tools/newest_cli.py', 'tools/serving/images/**', 'constraints.txt') }}
      # The pods of make test-serving run in user namespaces, which Ubuntu restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.command }}
