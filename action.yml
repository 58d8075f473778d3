name: hardwon
description: Check a pull request against the repository's guards and earlier fixes, and show its lessons.

inputs:
  strict:
    description: Fail for a warning too, or if anything could not be checked (true or false).
    default: "false"
  lessons:
    description: How many lessons to show at most.
    default: "3"
  sarif:
    description: Mark the changed lines through code scanning (true), or with annotations (false).
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    # -I keeps the pull request's files off Python's path. On a self-hosted runner, Python
    # finds its own library only through LD_LIBRARY_PATH.
    - name: Install hardwon
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/hardwon"
        "$RUNNER_TEMP/hardwon/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    # hardwon reads the event's file itself, so no title or branch name passes through the shell.
    - name: Report
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        PYTHON: ${{ steps.python.outputs.python-path }}
        LESSONS: ${{ inputs.lessons }}
        STRICT: ${{ inputs.strict == 'true' && '--strict' || '' }}
        SARIF: ${{ inputs.sarif == 'false' && '--no-sarif' || '' }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$RUNNER_TEMP/hardwon/bin/hardwon" pull-request --github --limit="$LESSONS" \
          ${STRICT:+"$STRICT"} ${SARIF:+"$SARIF"}
