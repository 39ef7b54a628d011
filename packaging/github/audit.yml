# Copy to .github/workflows/, and set the variable RESECT_WHEEL to URL#sha256=HASH of a wheel.
# The gates run the pull request's code: give this job no secrets, and never start it by pull_request_target.
name: Audit
on: pull_request
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # The commit is the pull request merged into its base, which is its first parent.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install resect, and what the project's tests need
        env:
          WHEEL: ${{ vars.RESECT_WHEEL }}
        run: |
          python -m venv .venv
          .venv/bin/pip install "resect @ $WHEEL" pytest --editable .
      - run: .venv/bin/resect audit --base-ref HEAD~1 --json-output "$RUNNER_TEMP/audit.json"
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: audit
          path: ${{ runner.temp }}/audit.json
