name: ekslint
description: Finds the faults in Amazon EKS and EKS Anywhere configuration, and shows them on the lines of a pull request
branding: {icon: check-circle, color: orange}

inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  fail-on:
    description: "The mildest severity that fails the job: error, warning, info or never"
    default: error
  base:
    description: A git revision against which the change is judged as an upgrade. It must have been fetched
  diff:
    description: Whether the job's summary also shows what the change since `base` does to each cluster
    default: "false"
  fetch:
    description: Whether the remote charts and modules that the tree names are fetched, and kept in the cache between runs
    default: "true"
  baseline:
    description: A baseline file
  sarif-file:
    description: Where to write a SARIF report as well
  args:
    description: Further arguments of `ekslint check`, one a line

runs:
  using: composite
  steps:
    - id: source
      name: Identify this version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(find Cargo.toml Cargo.lock src rules -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "sum=$sum" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/ekslint
        key: ekslint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.sum }}
    - name: Build ekslint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/ekslint"
    # `actions/cache` saves only if the job passes, and a job with findings fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/ekslint
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: sources
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/ekslint-sources
        key: ekslint-sources-
        restore-keys: ekslint-sources-
    - name: Show the change
      if: inputs.diff == 'true' && inputs.base != ''
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        FETCH: ${{ inputs.fetch }}
        EKSLINT_CACHE: ${{ runner.temp }}/ekslint-sources
      run: |
        mapfile -t paths < <(grep . <<< "$PATHS")
        # Findings, which give status 1, are for the next step to fail on.
        if [ "${FETCH:-}" = true ]; then
          "$RUNNER_TEMP/ekslint/bin/ekslint" fetch "--base=$BASE" -- "${paths[@]}" || [ $? -eq 1 ]
        fi
        "$RUNNER_TEMP/ekslint/bin/ekslint" diff --format=markdown "--base=$BASE" -- "${paths[@]}" >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASE: ${{ inputs.base }}
        FETCH: ${{ inputs.fetch }}
        EKSLINT_CACHE: ${{ runner.temp }}/ekslint-sources
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        ARGS: ${{ inputs.args }}
      run: |
        words=(check --format=github "--fail-on=$FAIL_ON")
        if [ -n "${GITHUB_STEP_SUMMARY:-}" ]; then words+=("--output=markdown=$GITHUB_STEP_SUMMARY"); fi
        if [ -n "$BASE" ]; then words+=("--base=$BASE"); fi
        if [ "${FETCH:-}" = true ]; then words+=(--fetch); fi
        if [ -n "$BASELINE" ]; then words+=("--baseline=$BASELINE"); fi
        if [ -n "$SARIF_FILE" ]; then words+=("--output=sarif=$SARIF_FILE"); fi
        while IFS= read -r line; do
          if [ -n "$line" ]; then words+=("$line"); fi
        done <<< "$ARGS"$'\n--\n'"$PATHS"
        "$RUNNER_TEMP/ekslint/bin/ekslint" "${words[@]}"
    - id: fetched
      name: Identify what is fetched
      if: ${{ !cancelled() && inputs.fetch == 'true' }}
      shell: bash
      run: |
        cd "$RUNNER_TEMP/ekslint-sources" 2>/dev/null || exit 0
        sum=$(find records -type f | sort | xargs grep -H '' | git hash-object --stdin)
        echo "key=ekslint-sources-$sum" >> "$GITHUB_OUTPUT"
    - if: ${{ !cancelled() && steps.fetched.outputs.key && steps.fetched.outputs.key != steps.sources.outputs.cache-matched-key }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/ekslint-sources
        key: ${{ steps.fetched.outputs.key }}
