# Copy this to .github/workflows/lessons.yml, and set the repository variable HARDWON_SOURCE
# to the git URL of hardwon, as in git+https://HOST/OWNER/hardwon@COMMIT.
name: Lessons

on: pull_request

permissions:
  contents: read
  pull-requests: write
  security-events: write

concurrency:
  group: lessons-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  recall:
    runs-on: ubuntu-latest
    env:
      # A fork's token can only read, so its report goes to the job's summary alone.
      CAN_WRITE: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install hardwon
        env:
          HARDWON_SOURCE: ${{ vars.HARDWON_SOURCE }}
        run: pipx install "${HARDWON_SOURCE:?set this repository variable to the git URL of hardwon}"

      - name: Recall
        env:
          BASE: origin/${{ github.base_ref }}
        run: |
          hardwon recall --diff "$BASE" --format sarif > "$RUNNER_TEMP/lessons.sarif"
          hardwon recall --diff "$BASE" --format json > "$RUNNER_TEMP/lessons.json"
          : > "$RUNNER_TEMP/lessons.md"
          if jq --exit-status '.hits != []' "$RUNNER_TEMP/lessons.json" > /dev/null; then
            hardwon recall --diff "$BASE" --format markdown --budget 60000 > "$RUNNER_TEMP/lessons.md"
          fi
          cat "$RUNNER_TEMP/lessons.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment
        if: env.CAN_WRITE == 'true'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          report="$RUNNER_TEMP/lessons.md"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- hardwon-report -->"))) | .id'
          found=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours")
          id=${found%%$'\n'*}
          if [ -s "$report" ] && [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$report"
          elif [ -s "$report" ]; then
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$report"
          elif [ -n "$id" ]; then
            gh api --silent --method DELETE "$issues/comments/$id"
          fi

      - name: Upload SARIF
        if: env.CAN_WRITE == 'true'
        # A private repository without code scanning refuses the upload. That should fail nothing.
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/lessons.sarif
          category: hardwon
