#!/usr/bin/env bash
# The Action's second step: runs indict on the workspace, and writes the summary and the outputs.
# Inputs come as INPUT_* variables, and are only ever arguments.
set -euo pipefail
# shellcheck source=action/isolate.sh
source "$ACTION_PATH/action/isolate.sh"

# Written first, so that it stands if this step is killed.
summarize_error "The run did not finish. It was cancelled, or ran out of time or memory."

fail() {
  summarize_error "$1"
  echo "status=error" >>"$GITHUB_OUTPUT"
  echo "::error::indict could not judge the change. The job's summary says why."
  exit 2
}

# The next four take an input's name, such as test-command.
read_input() {
  local variable="INPUT_${1//-/_}"
  variable=${variable^^}
  value=${!variable:-}
}

is_on() {
  read_input "$1"
  [[ $value =~ ^(true|false|)$ ]] || fail "The input $1 must be true or false."
  [[ $value == true ]]
}

pass_values() {
  for name; do
    read_input "$name"
    if [[ $value ]]; then arguments+=("--$name=$value"); fi
  done
}

pass_paths() {
  read_input "$1"
  while IFS= read -r line; do
    if [[ $line ]]; then
      locate "$line"
      arguments+=("--$1=$located")
    fi
  done <<<"$value"
}

# A pull request may put a link in a path's place, so one in the workspace must stay there.
locate() {
  located=$1
  if [[ $1 != /* ]]; then located=$workspace/$1; fi
  if is_in_workspace "$1" && [[ $(realpath -m -- "$located")/ != "$workspace"/* ]]; then
    fail "$1 leads out of the workspace. Name a place outside it by its own absolute path."
  fi
}

command=${INPUT_COMMAND:-verify}
case $command in
  verify) statuses=([0]=verified [1]=needs_review [3]=unverified) ;;
  review) statuses=([0]=clean [1]=flawed [3]=incomplete) ;;
  *) fail "The input command must be verify or review." ;;
esac
locate "${INPUT_PATH:-.}"
arguments=("$command" "$located")

if [[ -z ${INPUT_BASE:-} ]] && ! is_on all; then
  INPUT_BASE=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF...}
  INPUT_BASE=${INPUT_BASE:-${MERGE_GROUP_BASE:-}}
fi
if [[ ${INPUT_PYTHON:-} =~ /|^\. ]] && is_in_workspace "$INPUT_PYTHON"; then
  fail "The input python is run outside the sandbox, so it must be an absolute path outside the workspace. Leave it out to lend the project's .venv or venv."
fi
# An input of the other command is passed on too, so that indict refuses it and none is ignored.
pass_values base test-command test-timeout python sandbox model fail-on
pass_paths with
if [[ ${INPUT_FINDINGS:-} ]]; then
  locate "${INPUT_FINDINGS%$'\n'}"
  arguments+=("--findings=$located")
fi
for name in allow-changed-tests strict fix all; do
  if is_on "$name"; then arguments+=("--$name"); fi
done
while IFS= read -r line; do
  if [[ $line ]]; then arguments+=("$line"); fi
done <<<"${INPUT_ARGUMENTS:-}"
# A misspelt switch is refused before the run, not after it.
is_on allow-incomplete || true
is_on upload-sarif || true

# The log quotes the change, so the runner must obey nothing in it.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
"${ACTION_PROGRAM:-indict}" "${arguments[@]}" \
  -o "$scratch/indict.md" -o "$scratch/indict.sarif" -o "$scratch/indict.json" \
  -o "$scratch/indict.html" </dev/null 2>&1 | tee log || code=$?
printf '\n::%s::\n' "$token"

# Python's own exit code for a crash is 1, so a code counts only with the files that go with it.
if [[ -z ${statuses[code]:-} || ! -s indict.md || ! -s indict.json ]] ||
  ! grep -qs '"executionSuccessful"' indict.sarif; then
  rm -f indict.*
  fail "indict ended with exit code $code, and no result. The end of its log:"$'\n'"$(tail -n 5 log | tail -c 1500)"
fi

complete=false
if ((code != 3)) && grep -q '"executionSuccessful": true' indict.sarif; then complete=true; fi
status=${statuses[code]}
if ((code == 3)) && is_on allow-incomplete; then
  printf '\n**This step passes only because %s is set. The result is %s.**\n' \
    "\`allow-incomplete\`" "$status" >>indict.md
  echo "::warning::The result is $status. The step passes only because allow-incomplete is set."
  code=0
elif ((code != 0)); then
  echo "::error::The result is $status. The job's summary says why."
fi
if [[ $complete == false ]] && is_on upload-sarif; then
  printf '\nNo SARIF is uploaded, since it would close alerts that were not checked.\n' >>indict.md
fi
cat indict.md >"$GITHUB_STEP_SUMMARY"
printf '%s\n' "status=$status" "complete=$complete" "sarif=$scratch/indict.sarif" \
  "markdown=$scratch/indict.md" "json=$scratch/indict.json" "html=$scratch/indict.html" \
  >>"$GITHUB_OUTPUT"
exit "$code"
