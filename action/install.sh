#!/usr/bin/env bash
# The Action's first step: installs indict from the Action's own files into a new virtualenv.
set -euo pipefail
# shellcheck source=action/isolate.sh
source "$ACTION_PATH/action/isolate.sh"

# Written first, so that it stands if this step is killed.
summarize_error "indict could not be installed. The step's log says why."
extras=
if [[ ${INPUT_COMMAND:-} == review ]]; then extras='[anthropic]'; fi
"$ACTION_PYTHON" -I -m venv venv
venv/bin/python -I -m pip install --quiet --disable-pip-version-check "$ACTION_PATH$extras"
echo "program=$scratch/venv/bin/indict" >>"$GITHUB_OUTPUT"
: >"$GITHUB_STEP_SUMMARY"
