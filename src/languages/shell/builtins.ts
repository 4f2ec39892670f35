import { posix } from "node:path";
import { mention } from "../../model/marks.ts";
import { isSecret, joinValues, known, mapValue, textOf, unknown, type Value } from "../../model/value.ts";
import { test } from "./conditions.ts";
import { cp, mv } from "./copy.ts";
import { type Command, cat, ln, mkdir, NO_SUCH_FILE, rm, sed, tee, touch } from "./file-commands.ts";
import { type ExitStatus, FAILURE, type Jump, type Machine, SUCCESS, UNSURE, Unfollowable } from "./machine.ts";
import { inNewShell, runFile, runText, runUnknown, SHELL, shell } from "./scripts.ts";

/** Programs that write no file. Their output and their status are not computed. */
const HARMLESS = new Set(
  `base64 chgrp chmod chown cmp cut date df diff dig du egrep envsubst expr fgrep getent grep head hostname id jq ls md5sum
   nc nslookup pg_isready ping printenv ps readlink realpath seq sha1sum sha256sum stat sync sysctl tail tr type uname wc which whoami`.split(
    /\s+/,
  ),
);
/** Programs that start the rest of their command line. */
const WRAPPERS = /^(?:exec|command|env|busybox|nohup|tini(?:-static)?|dumb-init|catatonit)$/;

export function commandLine(words: readonly Value[]): Value {
  return joinValues(words.flatMap((word, index) => (index > 0 ? [known(" "), word] : [word])));
}

function jump(way: Jump): Command {
  return (machine, [argument]) => {
    const text = textOf(argument);
    if (way === "break" || way === "continue") {
      if (argument && text !== "1") throw new Unfollowable(`${way} out of several loops`);
      return { code: 0, jump: way };
    }
    const code = argument ? (/^\d+$/.test(text ?? "") ? Number(text) % 256 : undefined) : machine.last.code;
    const cause = code ? ((argument ? undefined : machine.last.cause) ?? machine.deciding) : undefined;
    if (cause && way === "exit" && machine.isCertain) cause.isFatal = true;
    return { code, cause, jump: way };
  };
}

const echo: Command = (machine, words) => {
  const option = /^-[neE]+$/.test(textOf(words[0]) ?? "") ? textOf(words[0]) : undefined;
  const line = commandLine(words.slice(option ? 1 : 0));
  // Shells differ on backslashes, and on any option but -n.
  const differs = textOf(line)?.includes("\\") || (option !== undefined && option !== "-n");
  machine.print(
    differs ? unknown("it depends on the shell", isSecret(line)) : joinValues([line, known(option ? "" : "\n")]),
  );
  return SUCCESS;
};

const printf: Command = (machine, [format, ...values]) => {
  const texts = format?.state === "known" ? format.text.split("%s") : [];
  if (texts.length !== values.length + 1 || texts.some((text) => /%|\\(?!n)|^-/.test(text))) {
    if (textOf(format) === "-v") machine.assign(textOf(values[0]) ?? "", unknown("set by printf", true));
    machine.print(unknown("the output of printf", true));
  } else
    machine.print(
      joinValues(
        texts.flatMap((text, index) => [known(text.replaceAll("\\n", "\n")), ...values.slice(index, index + 1)]),
      ),
    );
  return SUCCESS;
};

function pathPart(compute: (path: string, suffix: string | undefined) => string): Command {
  return (machine, [path, suffix]) => {
    const isPlain = path && !textOf(path)?.startsWith("-") && (!suffix || suffix.state === "known");
    machine.print(
      isPlain ? mapValue(path, (text) => `${compute(text, textOf(suffix))}\n`) : unknown("a name that is not known"),
    );
    return SUCCESS;
  };
}

const set: Command = (machine, words) => {
  for (let index = 0; index < words.length; index++) {
    const text = textOf(words[index]) ?? "";
    if (text === "--" || !/^[-+]/.test(text)) {
      const rest = words.slice(text === "--" ? index + 1 : index);
      const isKnown = rest.every(({ state }) => state !== "unknown");
      machine.update({
        positional: isKnown ? [machine.state.positional?.[0] ?? unknown("the script's name"), ...rest] : undefined,
      });
      break;
    }
    const named = text.endsWith("o") ? textOf(words[++index]) : undefined;
    if (text.includes("f") || named === "noglob") throw new Unfollowable("set -f");
    if (text.includes("e") || named === "errexit") machine.update({ errexit: text.startsWith("-") });
    if (named === "pipefail") machine.update({ pipefail: text.startsWith("-") });
  }
  return SUCCESS;
};

const cd: Command = (machine, [word = unknown("the home folder")]) => {
  const path = /^-/.test(textOf(word) ?? "") ? undefined : machine.absolute(word);
  const folder = path === undefined ? undefined : machine.resolve(known(posix.resolve(path)));
  if (folder?.state === "absent" || (folder?.state === "present" && folder.node.type !== "folder")) {
    return machine.fail(`cd: ${mention(word)}: ${NO_SUCH_FILE}`, machine.access(word, "test"));
  }
  machine.update({ folder: path && posix.resolve(path) });
  return folder?.state === "present" ? SUCCESS : UNSURE;
};

function eachName(action: (machine: Machine, name: string) => void, status: ExitStatus = SUCCESS): Command {
  return (machine, words) => {
    for (const word of words) {
      // Text that is not known may assign anything, as in `export $(cat file)`.
      if (word.state === "unknown" || word.text.includes("=")) machine.update({ variables: new Map() });
      else if (!word.text.startsWith("-")) action(machine, word.text);
    }
    return status;
  };
}

const source: Command = (machine, [file]) => {
  if (!file) return FAILURE;
  const path = textOf(file)?.includes("/") ? file : unknown("it is looked up in PATH");
  const status = machine.catching(["return"], () => runFile(machine, path));
  return status.jump === "return" ? { ...status, jump: undefined } : status;
};

const succeed: Command = () => SUCCESS;
const forgetFolder: Command = (machine) => {
  machine.update({ folder: undefined });
  return UNSURE;
};

const COMMANDS: ReadonlyMap<string, Command> = new Map(
  Object.entries<Command>({
    ":": succeed,
    true: succeed,
    sleep: succeed,
    wait: succeed,
    umask: succeed,
    ulimit: succeed,
    local: succeed,
    readonly: succeed,
    declare: succeed,
    false: () => FAILURE,
    test,
    "[": (machine, words) => (textOf(words.at(-1)) === "]" ? test(machine, words.slice(0, -1)) : { code: 2 }),
    exit: jump("exit"),
    return: jump("return"),
    break: jump("break"),
    continue: jump("continue"),
    export: eachName((machine, name) => machine.update({ exported: new Set(machine.state.exported).add(name) })),
    unset: eachName((machine, name) => machine.assign(name, null)),
    read: eachName((machine, name) => machine.assign(name, unknown("read from input", true)), UNSURE),
    shift: (machine, [count]) => {
      const { positional } = machine.state;
      const by = Number(textOf(count ?? known("1")));
      machine.update({ positional: by < (positional?.length ?? 0) ? positional?.toSpliced(1, by) : undefined });
      return SUCCESS;
    },
    shopt: () => {
      throw new Unfollowable("shopt");
    },
    pwd: (machine) => {
      machine.print(
        machine.state.folder === undefined ? unknown("the image sets the folder") : known(`${machine.state.folder}\n`),
      );
      return SUCCESS;
    },
    eval: (machine, words) => runText(machine, commandLine(words), "eval", undefined),
    ".": source,
    basename: pathPart(posix.basename),
    dirname: pathPart(posix.dirname),
    pushd: forgetFolder,
    popd: forgetFolder,
    source,
    set,
    cd,
    echo,
    printf,
    cat,
    tee,
    touch,
    mkdir,
    rm,
    ln,
    sed,
    cp,
    mv,
  }),
);

/** Runs a builtin or a program. */
export function runProgram(machine: Machine, words: readonly Value[]): ExitStatus {
  const [first, ...rest] = words;
  if (!first) return SUCCESS;
  if (first.state !== "known") return runUnknown(machine, words, "a command's name is not known");
  const path = machine.absolute(first);
  if (first.text.includes("/") && path !== undefined && machine.state.files.mountOf(path))
    return runMounted(machine, first, rest);
  const name = /^(?:(?:\/usr)?(?:\/local)?\/s?bin\/|\/busybox\/)?([^/]+)$/.exec(first.text)?.[1] ?? first.text;
  if (SHELL.test(name)) return shell(machine, rest);
  if (WRAPPERS.test(name)) {
    const inner = textOf(rest[0]) === "--" ? rest.slice(1) : rest;
    if (name === "command" && /^-[vV]$/.test(textOf(inner[0]) ?? "")) return harmless(machine, name);
    if (inner.length === 0) return name === "exec" ? SUCCESS : harmless(machine, name);
    const isPlain = !/^-|=/.test(textOf(inner[0]) ?? "");
    const status = isPlain
      ? machine.nested(() => runProgram(machine, inner))
      : runUnknown(machine, words, `${name} is not followed`);
    return name === "exec" ? { ...status, jump: "exit" } : status;
  }
  const command = COMMANDS.get(name);
  if (command) return command(machine, rest);
  return HARMLESS.has(name)
    ? harmless(machine, name)
    : runUnknown(
        machine,
        words,
        `${mention(machine.script.secret ? { ...first, state: "hidden" } : first)} may write it`,
      );
}

function harmless(machine: Machine, name: string): ExitStatus {
  machine.print(unknown(`the output of ${name}`, true));
  return UNSURE;
}

function runMounted(machine: Machine, program: Value, rest: readonly Value[]): ExitStatus {
  const access = machine.access(program, "execute");
  const file = machine.resolve(program);
  if (file.state === "absent") return { ...machine.fail(`${mention(program)}: not found`, access), code: 127 };
  const node = file.state === "present" ? file.node : undefined;
  if (node?.type === "folder" || (node?.type === "file" && node.mode !== undefined && (node.mode & 0o111) === 0)) {
    return { ...machine.fail(`${mention(program)}: Permission denied`, access), code: 126 };
  }
  const [, interpreter = "", flags = ""] =
    /^#! ?(?:\S*\/env +|\S*\/)(\S+)(?: +-(\w+))?/.exec((node?.type === "file" && textOf(node.content)) || "") ?? [];
  if (!SHELL.test(interpreter)) return runUnknown(machine, [program, ...rest], "a mounted program may write it");
  return inNewShell(machine, [program, ...rest], flags, () => runFile(machine, program));
}
