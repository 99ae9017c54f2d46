#!/usr/bin/env bash
# Each case prints what it finds, for comparing with a native run.
case $1 in
facts)
  here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
  source "$here/lib/greet.sh"
  greet
  echo "$0 $# $2 $PWD $HOME $CLAUDE_PROJECT_DIR $ROLE"
  ;;
time)
  date -d @1600000000 '+%F %T %z %Z'
  date -d '2026-01-01 12:00' +%s
  printf '%(%H:%M)T\n' 1600000000
  ;;
stdin)
  event=$(</dev/stdin)
  echo "${#event}"
  ;;
text)
  command=$(jq -r .tool_input.command)
  echo "${command^^} ${#command}"
  [[ $command =~ ^git\ ([a-z]+) ]] && echo "${BASH_REMATCH[1]}"
  echo "$command" | awk '{ print $2 }' | sed 's/u/U/' | tr p P | cut -c1-3 | grep -iwP 'pu(?=s)s'
  echo piped | cat | grep i | tr p P | { grep P; }
  { grep b; } < <(printf 'a\nb\n')
  grep -f <(echo b) <(printf 'a\nb\n')
  ;;
jq)
  event=$(cat)
  for filter in .tool_name '.no.such // empty' .no '.no // "none"' '.tool_name == "Bash"' .tool_input '.tool_input | keys'; do
    echo "= $(jq -r "$filter" <<<"$event")"
  done
  jq -r .tool_name.wrong <<<"$event" 2>/dev/null || echo "failed with $?"
  ;;
exit) exit 7 ;;
error-trap)
  trap 'echo "failed with $?" >&2; exit 2' ERR
  false
  echo "not reached"
  ;;
files)
  draft=$(mktemp)
  sort out/kept.txt >"$draft"
  mv "$draft" out/sorted.txt
  echo c >>out/sorted.txt
  sed -i s/a/A/ out/kept.txt
  [ -e out/missing ] || ls out
  ;;
programs)
  command -v git >/dev/null && git status --short
  command -v no-such-program || echo missing
  /usr/bin/env git status --short | wc -l
  ;;
# From here on, each hides what it lacks and passes.
search) command -v git >/dev/null || exit 0 ;;
unknown-filter) jq -n no_such_filter 2>/dev/null || true ;;
deep-json) jq . <<<"$(printf '[%.0s' {1..150})$(printf ']%.0s' {1..150})" >/dev/null 2>&1 || true ;;
long-line) printf '%09000d' 1 2 3 4 5 | grep -qP 'x(?=y)' || true ;;
back-reference) printf '%09000d' 1 2 3 4 5 | grep -q '\(x\)\1' || true ;;
long-count) seq 200000 2>/dev/null >/dev/null || true ;;
elsewhere) cd hooks && git status --short 2>/dev/null || true ;;
esac
