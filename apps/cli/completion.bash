# shellcheck shell=bash
# Completion for bary. It asks the program itself, so it knows every installed space and its options.

# _bary_value OPTION: what the command line so far gives it.
_bary_value() {
  local i
  for ((i = 1; i + 1 < ${#words[@]}; i++)); do
    if [[ ${words[i]} == "$1" ]]; then echo "${words[i + 1]}"; fi
  done
}

# _bary_settings FLAG COMMAND...: KEY=, or KEY=CHOICE once the key is typed.
_bary_settings() {
  local flag key choices choice
  "${@:2}" 2>/dev/null | while read -r flag key _; do
    [[ $flag == "$1" ]] || continue
    IFS='|' read -ra choices <<<"${key#*=}"
    if [[ $current != *=* ]]; then echo "${key%%=*}="; fi
    for choice in "${choices[@]}"; do
      if [[ $current == *=* && $choice != [[:upper:]]* ]]; then echo "${key%%=*}=$choice"; fi
    done
  done
}

_bary() {
  # COMP_WORDS would cut KEY=VALUE in three.
  local line=${COMP_LINE:0:COMP_POINT} words current previous offers folder
  read -ra words <<<"$line"
  if [[ $line == *' ' ]]; then words+=(""); fi
  current=${words[-1]} previous=${words[-2]}
  local program=${words[0]/#\~/$HOME} search=()
  for folder in $(_bary_value --plugin-path); do search+=(--plugin-path "$folder"); done

  case $previous in
    --space | spaces) offers=$("$program" spaces "${search[@]}" 2>/dev/null | grep -o '^[^ ]*') ;;
    --encoder | encoders) offers=$("$program" encoders "${search[@]}" 2>/dev/null | grep -o '^[^ ]*') ;;
    --learner | learners) offers=$("$program" learners | cut -d' ' -f1) ;;
    --set) offers=$(_bary_settings --set "$program" spaces "$(_bary_value --space)" "${search[@]}") ;;
    --learner-set) offers=$(_bary_settings --learner-set "$program" learners "$(_bary_value --learner)") ;;
    plugin) offers="new check install" ;;
    *)
      if ((${#words[@]} == 2)); then
        offers=$("$program" --help | sed -n 's/^  bary \([a-z]*\).*/\1/p' | sort -u)
      elif [[ $current == -* ]]; then
        offers=$("$program" "${words[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z0-9-]*\).*/\2/p')
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$current")
  if [[ $current == *=* && $COMP_WORDBREAKS == *=* ]]; then COMPREPLY=("${COMPREPLY[@]#*=}"); fi
  if [[ ${COMPREPLY[0]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}

complete -o default -F _bary bary
