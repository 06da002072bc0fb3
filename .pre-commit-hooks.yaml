# Both run on every commit, since a fault may lie in any kind of file or come of a deletion. ekslint asks git what is staged.
# The one file that they are offered tells it whether this is `pre-commit run --all-files`.
- id: ekslint
  name: ekslint
  description: Finds the faults in EKS and EKS Anywhere configuration that the staged change bears on
  entry: ekslint check --staged --pre-commit
  language: rust
  files: ^\.pre-commit-config\.yaml$
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: ekslint-fix
  name: ekslint --fix
  description: The same, and makes the safe repairs
  entry: ekslint check --staged --pre-commit --fix
  language: rust
  files: ^\.pre-commit-config\.yaml$
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
