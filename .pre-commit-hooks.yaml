- id: resect-audit
  name: resect audit
  description: Runs the project's own checks on what is staged. resect must be on the PATH.
  entry: resect audit --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
