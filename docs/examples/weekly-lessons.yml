# Copy this to .github/workflows/weekly-lessons.yml, replace OWNER and COMMIT, and add the secret.
name: Weekly lessons

on:
  schedule:
    - cron: "0 6 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install
        run: |
          pipx install git+https://github.com/OWNER/hardwon@COMMIT
          npm install --global @anthropic-ai/claude-code

      # The agent can read the code and call hardwon's tools. It has no shell and no GitHub token.
      - name: Draft
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          leads=$(hardwon leads --days 7 --limit 30 --format json |
            python3 -c 'import json, sys; print(len(json.load(sys.stdin)["leads"]))')
          [ "$leads" = 0 ] || claude -p "/mcp__hardwon__learn $leads" \
            --tools Read,Grep,Glob --allowedTools mcp__hardwon --strict-mcp-config \
            --mcp-config '{"mcpServers": {"hardwon": {"command": "hardwon", "args": ["mcp"]}}}'

      - name: Commit the proposals
        run: |
          hardwon export --tier private > "$RUNNER_TEMP/drafts.jsonl"
          [ -s "$RUNNER_TEMP/drafts.jsonl" ] || exit 0
          hardwon import "$RUNNER_TEMP/drafts.jsonl" --tier project --apply
          git switch --create "lessons-$(date +%F)"
          git add .hardwon
          git -c user.name=hardwon -c user.email=hardwon@example.invalid \
            commit --message "Propose lessons from this week's fixes"

      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -s "$RUNNER_TEMP/drafts.jsonl" ] || exit 0
          gh auth setup-git
          git push --set-upstream origin HEAD
          gh pr create --fill
