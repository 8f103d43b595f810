# Completion for kiln and kiln-cli. Commands and options come from the programs' own help.

_kiln_words() {
  case $1 in
  --color-by) echo kind binary ;;
  --cost) echo field: ;;
  --format)
    case $command in
    export) echo html folded svg png pdf pprof speedscope csv ;;
    diff) echo text json csv markdown html svg png pdf ;;
    *) echo text json csv ;;
    esac
    ;;
  --group-by) echo binary file thread process wait field: ;;
  --percent-type) echo local-period local-hits global-period global-hits ;;
  --unwinder) echo auto libunwind ;;
  --weight) echo period samples ;;
  esac
}

_kiln() {
  local program=$1 current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command= words
  [[ $program == *-cli ]] && command=${COMP_WORDS[1]}

  # Bash splits --option=value at the sign.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if [[ $program == *-cli && $COMP_CWORD == 1 ]]; then
    words=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
  elif [[ $current == -* ]]; then
    words=$("$program" ${command:+"$command"} --help-all 2>/dev/null | grep -o -e '^  [-a-zA-Z, ]*--[a-z-]*' | grep -o -e '--[a-z-]*')
  else
    words=$(_kiln_words "$previous")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _kiln kiln kiln-cli
