/** The exit code with which `kt __complete` leaves the word to the shell's own completion of paths. */
export const COMPLETE_PATHS = 3;

// Each script hands kt the line up to the cursor, and gets one whole word to a line.
export const COMPLETION_SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_kt() {
  local line=\${COMP_LINE:0:COMP_POINT} found candidate
  COMPREPLY=()
  found=$(kt __complete -- "$line" </dev/null 2>/dev/null)
  if (($? == ${COMPLETE_PATHS})); then
    compopt -o default 2>/dev/null
    return
  fi
  # Bash replaces only what follows the word's last = or :.
  local word=\${line##*[[:space:]]}
  local kept=\${word%"$2"}
  while IFS= read -r candidate; do
    [[ $candidate ]] && COMPREPLY+=("$(printf %q "\${candidate#"$kept"}")")
  done <<<"$found"
}
complete -F _kt kt kt-doctor
`,
  zsh: `#compdef kt kt-doctor
_kt() {
  local found
  found=$(kt __complete -- "\${words[1,CURRENT-1]} $PREFIX" </dev/null 2>/dev/null)
  if (($? == ${COMPLETE_PATHS})); then
    compset -P '-*='
    _files
  else
    compadd -- \${(f)found}
  fi
}
if [[ $funcstack[1] == _kt ]]; then _kt "$@"; else compdef _kt kt kt-doctor; fi
`,
  fish: `function __kt_complete
    kt __complete -- (commandline --current-process --cut-at-cursor | string collect) </dev/null 2>/dev/null
    if test $status -eq ${COMPLETE_PATHS}
        __fish_complete_path (commandline --current-token | string replace --regex '^-[^=]*=' '')
    end
end
complete --command kt --no-files --arguments '(__kt_complete)'
complete --command kt-doctor --wraps kt --no-files
`,
};
