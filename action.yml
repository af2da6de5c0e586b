name: vitest-mcp
description: Run the Vitest tests that a change affects, gate its coverage, and keep one comment on the pull request.

inputs:
  patch-threshold:
    description: The least share of the changed lines that tests must cover, as for --patch-threshold.
    default: ""
  whole-project:
    description: Also judge the whole suite and the thresholds of the Vitest config.
    default: "true"
  verify:
    description: On the default branch, the percentage of the reusable test files that run again as a check.
    default: "10"
  reports:
    description: Coverage that is already there, one path a line, to gate in place of running tests.
    default: ""
  args:
    description: More arguments for vitest-mcp, one a line.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  name:
    description: Gives this use of the action a cache and a comment of its own, as each job of a matrix needs.
    default: ""
  cache:
    description: Restore and save the binary and the results of the tests.
    default: "true"
  comment:
    description: Keep one comment on the pull request up to date.
    default: "true"

runs:
  using: composite
  steps:
    - id: plan
      name: Plan
      shell: bash
      env:
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_WHOLE_PROJECT: ${{ inputs.whole-project }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: bash "$GITHUB_ACTION_PATH/action/plan.sh"

    - id: binary
      name: Restore the binary
      if: ${{ inputs.cache == 'true' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.bin }}
        key: ${{ steps.plan.outputs.binary-key }}

    - name: Set up Go
      if: ${{ steps.binary.outputs.cache-hit != 'true' && steps.plan.outputs.missing-go != '' }}
      uses: actions/setup-go@v6
      with:
        go-version: ${{ steps.plan.outputs.missing-go }}
        cache: false

    - name: Build the binary
      if: ${{ steps.binary.outputs.cache-hit != 'true' }}
      shell: bash
      env:
        BIN_DIR: ${{ steps.plan.outputs.bin }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    - name: Save the binary
      if: ${{ steps.binary.outputs.cache-hit != 'true' && steps.plan.outputs.may-save == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.bin }}
        key: ${{ steps.plan.outputs.binary-key }}

    - name: Restore the results
      if: ${{ steps.plan.outputs.results != '' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.results }}
        key: ${{ steps.plan.outputs.results-key }}
        restore-keys: ${{ steps.plan.outputs.results-prefix }}

    - id: gate
      name: Gate
      shell: bash
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PATCH_THRESHOLD: ${{ inputs.patch-threshold }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_WHOLE_PROJECT: ${{ inputs.whole-project }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        BIN_DIR: ${{ steps.plan.outputs.bin }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        MARKDOWN_FILE: ${{ steps.plan.outputs.markdown }}
        RESULTS_DIR: ${{ steps.plan.outputs.results }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"

    # Also after a failure: the passes still hold, and a record that proved wrong must not come back.
    - name: Save the results
      if: >-
        ${{ !cancelled() && steps.gate.outcome != 'skipped' &&
        steps.plan.outputs.results != '' && steps.plan.outputs.may-save == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.results }}
        key: ${{ steps.plan.outputs.results-key }}

    - name: Comment
      if: ${{ !cancelled() && steps.plan.outputs.mark != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        MARK: ${{ steps.plan.outputs.mark }}
        MARKDOWN_FILE: ${{ steps.plan.outputs.markdown }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
