# Save as .github/workflows/quality.yml.
name: Quality

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Anchorgate
        env:
          ANCHORGATE_SOURCE: ${{ vars.ANCHORGATE_SOURCE }}
        run: pip install "$ANCHORGATE_SOURCE"
      - name: Run the evaluation
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          # A failed check is for the gate to weigh.
          PROMPTFOO_FAILED_TEST_EXIT_CODE: 0
        run: npx --yes promptfoo eval --output results.json
      - name: Gate
        env:
          ANCHORGATE_URL: ${{ vars.ANCHORGATE_URL }}
          ANCHORGATE_API_KEY: ${{ secrets.ANCHORGATE_API_KEY }}
          LABEL: ${{ github.ref_name }}
        run: >-
          anchorgate gate results.json --evaluation support-bot --key helpfulness --judge helpfulness-rubric
          --label "$LABEL" --baseline main --summary "$GITHUB_STEP_SUMMARY"
