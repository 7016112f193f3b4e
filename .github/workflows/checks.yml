name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Debian has Chromium and Firefox as packages. The grader's sandbox needs user namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged --shm-size 2g
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: bash .ci/run
