# Copy this to .github/workflows/lessons.yml, and replace OWNER and COMMIT.
name: Lessons

on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write
  security-events: write

concurrency:
  group: lessons-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The branch itself and not a trial merge, so that line numbers are those of the diff.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - uses: OWNER/hardwon@COMMIT
