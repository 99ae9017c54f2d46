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
backtracking)
  # Each search takes over a million steps.
  line="$(printf '%01500d' 0) rm"
  grep -cP '0*(?=1)|rm' <<<"$line"
  grep -o '\(0\)0*1\1\|rm' <(echo "$line")
  sed -n '/\(0\)0*1\1\|rm/=' <<<"$line"
  sed 's/\(0\)0*1\1\|rm/found/; s/0*//' <<<"$line"
  jq -R 'try test("0*(?=1)|rm") catch "gave up"' <<<"$line"
  ;;
limits)
  token=ghp_$(printf '%082d' 0)
  grep -cE 'ghp_[[:alnum:]]{36}' <<<"$token"
  [[ $token =~ [[:alnum:]]{82} ]] && echo token
  padded="  $(printf '%012000d' 0)  "
  padded=${padded%"${padded##*[![:space:]]}"}
  echo "${#padded}"
  pattern='+(0)1'
  [[ $(printf '%0200d' 1) == $pattern ]] && echo extglob
  set -- {1..10001}
  echo "$# $(($(printf '1+%.0s' {1..5000})1))"
  nest() { (($1)) && echo "$(nest $(($1 - 1)))" || echo nested; }
  nest 40
  seq 100001 | tail -1
  seq 500 | sed ':a;N;$!ba;s/\n//g' | wc -c
  jq -n '"[" * 150 + "]" * 150 | try (fromjson | length) catch "gave up"'
  ;;
patterns)
  dotted=a.b path=é/b/c.tar.gz
  [[ a.b =~ "$dotted" && ! axb =~ "$dotted" && axb =~ $dotted && 'x a.b' =~ (^|[[:space:]])"${dotted}"$ ]] && echo quoted
  [[ a.b.env =~ ^$dotted\.env$ && ! a.bxenv =~ ^$dotted\.env$ && ! '\' =~ ["$dotted"] ]] && echo mixed
  [[ $'git push\nrm' =~ push.*rm && 'a > b' =~ " > " && 'a]' =~ [][] && é =~ [[:alpha:]] ]] && echo posix
  for pattern in 'a\sb' '\d' '(?i)A' '[^\]' '[[]' '[a&&b]'; do
    [[ 'a b [ 1' =~ $pattern ]]
    echo "$?"
  done
  for pattern in 'a\h+b' '\<c\>' '[&&|]' '[x[]' '[^][:alpha:]]&'; do grep -cP "$pattern" <<<'a  b <c> [&'; done
  printf 'a\nb\n' | sed 'N;s/a.b/joined/'
  echo "${path#*[/]} ${path##*[/]} ${path%[.]*} ${path%%[.]*} ${path#?} ${path#[q]}"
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
  cd out && [[ kept.txt -nt missing ]] && echo newer
  ;;
file-tests)
  for file in '' out out/kept.txt out/link out/missing; do
    for test in -e -f -d -L -p -r -x; do
      test "$test" "$file"
      eval "echo $test $file $?; [[ $test \"\$file\" ]]; echo \$?"
    done
    [[ $file -nt out/missing ]] && echo newer
  done
  [[ $PWD/out -ef out && ! -o errexit ]] && echo same
  find out -type l
  find out/link/ -name kept.txt
  ls out/link
  ;;
programs)
  command -v git >/dev/null && git status --short
  command -v no-such-program || echo missing
  /usr/bin/env git status --short | wc -l
  ;;
# From here on, each hides what it lacks and passes.
search) command -v git >/dev/null || exit 0 ;;
unknown-filter) jq -n no_such_filter 2>/dev/null || true ;;
deep-regex) printf '%01100000d11' 0 | sed -n 's/.*\(1\)\1/found/p' 2>/dev/null || true ;;
unknown-escape) grep -qP '\Qa.b\E' <<<a.b 2>/dev/null || true ;;
caught-regex) jq -n '"a" | test("\\Qa\\E")?' || true ;;
back-reference) pattern='(a)\1' && [[ aa =~ $pattern ]] || true ;;
long-diff) diff <(seq 4000) <(seq 2 4001) >/dev/null || true ;;
unknown-test) find . -maxdepth 0 -fstype ext4 2>/dev/null || true ;;
offset) eval 'echo "${1:$(echo 1)}"' 2>/dev/null || true ;;
elsewhere) cd hooks && git status --short 2>/dev/null || true ;;
esac
