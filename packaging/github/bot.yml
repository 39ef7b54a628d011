# Copy to .github/workflows/, set the variable RESECT_WHEEL to URL#sha256=HASH of a wheel, and let Actions create
# pull requests. Labelling an issue `refactor` starts the bot.
name: Refactor from an issue
on:
  issues:
    types: [labeled]
permissions:
  contents: write
  issues: write
  pull-requests: write
concurrency: resect-bot-${{ github.event.issue.number }}
jobs:
  refactor:
    if: github.event.label.name == 'refactor'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install resect, and what the project's tests need
        env:
          WHEEL: ${{ vars.RESECT_WHEEL }}
        run: |
          python -m venv .venv
          .venv/bin/pip install "resect @ $WHEEL" pytest .
      # The issue's text never passes through the shell: the bot reads it from the API.
      - env:
          ISSUE: ${{ github.event.issue.number }}
          GITHUB_TOKEN: ${{ github.token }}
          RESECT_API_TYPE: ${{ vars.RESECT_API_TYPE }}
          RESECT_MODEL: ${{ vars.RESECT_MODEL }}
          RESECT_API_KEY: ${{ secrets.RESECT_API_KEY }}
        run: |
          source .venv/bin/activate
          exec resect bot --issue "$ISSUE" --repo "$GITHUB_REPOSITORY"
