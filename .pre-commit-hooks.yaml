# Both run on every commit, since a fault may lie in any kind of file or come of a deletion. ekslint asks git what is staged.
# The files that they are offered tell it of `pre-commit run --files` and `--all-files`. A name must not read as an option.
- id: ekslint
  name: ekslint
  description: Finds the faults in EKS and EKS Anywhere configuration that the staged change bears on
  entry: ekslint check --staged --pre-commit
  language: rust
  exclude: ^-
  require_serial: true
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: ekslint-fix
  name: ekslint --fix
  description: The same, and makes the safe repairs
  entry: ekslint check --staged --pre-commit --fix
  language: rust
  exclude: ^-
  require_serial: true
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
