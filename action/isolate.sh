# shellcheck shell=bash
# Sourced by both steps. A pull request's author controls the workspace, so this leaves it for a
# new, empty folder, and drops whatever would lead a program back into it.

cd /
workspace=$(cd "$GITHUB_WORKSPACE" && pwd -P)

# Whether a path is relative, or lies in the workspace as it is written or as it resolves.
is_in_workspace() {
  local resolved
  resolved=$(cd "$1" 2>/dev/null && pwd -P) || resolved=$(cd "${1%/*}/" 2>/dev/null && pwd -P) || true
  [[ $1 != /* || $1/ == "$GITHUB_WORKSPACE"/* || $resolved/ == "$workspace"/* ]]
}

IFS=: read -ra folders <<<"$PATH"
kept=
for folder in "${folders[@]}"; do
  is_in_workspace "$folder" || kept+=${kept:+:}$folder
done
PATH=$kept
unset PYTHONPATH PYTHONHOME PYTHONPYCACHEPREFIX
# indict runs an active virtualenv's Python. It finds a project's own without running it.
if is_in_workspace "${VIRTUAL_ENV:-}"; then unset VIRTUAL_ENV; fi

scratch=$(mktemp -d "$RUNNER_TEMP/indict.XXXXXX")
cd "$scratch" || exit 2

# Replaces the step's summary with an error. Indented lines are code, so they stay text.
summarize_error() {
  {
    printf '## ❌ indict: Error\n\nNothing was judged. This is not a pass.\n\n'
    printf '%s\n' "${1:0:2000}" | tr -d '\000-\010\013-\037\177' | sed 's/^/    /'
  } >"$GITHUB_STEP_SUMMARY"
}
