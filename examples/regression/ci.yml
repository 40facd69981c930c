# For GitHub Actions: copy to .github/workflows/ in the repository that holds the Makefile and the baseline.
name: regression
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # List searncli there, as a wheel or a git URL with a commit, so that only your changes move the score.
      - run: pip install -r requirements.txt
      - run: make check
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}  # the page is most wanted when the check has failed
        with:
          name: report
          path: report.html
