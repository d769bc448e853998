# shellcheck shell=bash
# Completion for flamewatch-cli. The commands, their options and the views come from its own help.

# The views of PROGRAM's COMMAND. The help of --view ends with them, as in "…: a, b or c".
_flamewatch_cli_views() {
  LC_ALL=C "$1" "$2" --help | sed -n 's/^ *--view VIEW *//p' | sed 's/.*: //; s/,//g; s/ or / /'
}

_flamewatch_cli() {
  local cur prev words cword split program=$1 choices i
  _init_completion -s -n : || return

  # After "record --" comes another program's command line.
  for ((i = 2; i < cword; i++)); do
    if [[ ${words[i]} == -- && ${words[1]} == record ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  # The position of the word, the command, and the word before decide what is offered.
  case "$cword ${words[1]} $prev" in
  "1 "*) choices=$("$program" --help | awk '/^  / {print $1}') ;;
  *"record -e" | *"record --event") choices=$("$program" events 2>/dev/null | cut -d' ' -f1) ;;
  *" -p" | *" --pid") _pids && return ;;
  *" --cwd" | *" --sysroot") _filedir -d && return ;;
  *"report --view" | *"export --view") choices=$(_flamewatch_cli_views "$program" "${words[1]}") ;;
  *"report --format") choices="text csv json" ;;
  *"export --format") choices="html folded pprof svg png" ;;
  *"diff --format") choices="text csv json html svg png" ;;
  *" --object" | *" --fail-over") return ;; # never a file
  *" --measure") choices="allocated peak end count" ;;
  *" --call-graph") choices="dwarf fp none" ;;
  *" --group") choices="name process thread none" ;;
  *" --map") choices="addresses levels functions objects latencies" ;;
  *" --colour") choices="kind binary level samples latency access thread" ;;
  *" --caches") choices="32K,256K,4M 32K,512K,32M 48K,2M,36M" ;;
  *" --mem") "$split" && choices="auto hardware decoded faults simulated" ;;
  esac
  if [[ -z ${choices-} && $cur == -* ]]; then
    choices=$("$program" "${words[1]}" --help 2>/dev/null | sed -n 's/^  ... \(--[a-z-]*\).*/\1/p')
  fi

  if [[ -n ${choices-} ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
    __ltrim_colon_completions "$cur"
  else
    _filedir
  fi
}
complete -F _flamewatch_cli flamewatch-cli
