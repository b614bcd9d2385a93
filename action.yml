name: indict
description: Judge a change by running it in a sandbox, or have two critics review it and prove its flaws.
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: verify, which needs no model, or review.
    default: verify
  path:
    description: The project's folder, from the workspace.
    default: .
  base:
    description: A commit, or REF... for the merge base with REF. Default is the pull request's base.
  test-command:
    description: The shell command that runs the project's tests in the sandbox. Default is detected.
  test-timeout:
    description: Seconds for one run of the tests.
  python:
    description: The Python whose packages are lent, outside the workspace. A project's .venv needs no naming.
  with:
    description: Ignored files and folders that the tests need, one a line.
  sandbox:
    description: auto, landlock, container or e2b.
  allow-changed-tests:
    description: For verify. Accept tests that the change weakens, skips or deletes.
    default: "false"
  model:
    description: For review. The model for every role.
  fail-on:
    description: For review. The least severity that fails the step.
  strict:
    description: For review. Suspected flaws fail the step too.
    default: "false"
  fix:
    description: For review. Put a repair of the proven flaws in the summary.
    default: "false"
  findings:
    description: For review. Another scanner's SARIF file.
  all:
    description: For review. Review the whole project in place of a change.
    default: "false"
  arguments:
    description: Further arguments of the command, one a line. Paths must be absolute.
  allow-incomplete:
    description: Let an unverified change or an incomplete review pass. The summary still says so.
    default: "false"
  upload-sarif:
    description: Upload a complete run's SARIF to code scanning. The job needs to write security-events.
    default: "false"
  category:
    description: The upload's category in code scanning. Default is indict-COMMAND.

outputs:
  status:
    description: verified, unverified or needs_review; clean, incomplete or flawed; or error.
    value: ${{ steps.run.outputs.status || 'error' }}
  complete:
    description: Whether everything was checked, so that the SARIF may close older alerts.
    value: ${{ steps.run.outputs.complete || 'false' }}
  sarif:
    description: The SARIF file. Empty after an error.
    value: ${{ steps.run.outputs.sarif }}
  markdown:
    description: The summary's file, which fits in a comment. Empty after an error.
    value: ${{ steps.run.outputs.markdown }}
  json:
    description: The result's file. Empty after an error.
    value: ${{ steps.run.outputs.json }}
  html:
    description: The report's file. Empty after an error.
    value: ${{ steps.run.outputs.html }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        # The project's own Python stays first on the path.
        update-environment: false

    - id: install
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        ACTION_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_COMMAND: ${{ inputs.command }}
      run: '"$BASH" "$ACTION_PATH/action/install.sh"'

    - id: run
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        ACTION_PROGRAM: ${{ steps.install.outputs.program }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        INPUT_TEST_TIMEOUT: ${{ inputs.test-timeout }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_ALLOW_CHANGED_TESTS: ${{ inputs.allow-changed-tests }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_FIX: ${{ inputs.fix }}
        INPUT_FINDINGS: ${{ inputs.findings }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_ALLOW_INCOMPLETE: ${{ inputs.allow-incomplete }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
      run: '"$BASH" "$ACTION_PATH/action/run.sh"'

    # An alert that is missing from an upload is closed, so only a complete run is uploaded.
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.complete == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: ${{ inputs.category || format('indict-{0}', inputs.command) }}
