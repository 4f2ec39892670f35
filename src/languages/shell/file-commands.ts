import { posix } from "node:path";
import { mention } from "../../model/marks.ts";
import { isSecret, known, textOf, unknown, type Value } from "../../model/value.ts";
import { namesOf, type Resolved } from "./file-system.ts";
import { EMPTY_FOLDER, openFolder, unknownNode } from "./file-tree.ts";
import { type ExitStatus, FAILURE, type Machine, SUCCESS, UNSURE } from "./machine.ts";
import { hasOnly, readOptions } from "./options.ts";

export type Command = (machine: Machine, words: readonly Value[]) => ExitStatus;

export const NO_SUCH_FILE = "No such file or directory";

/** A command with several operands tries them all, and fails if any fails. */
export function worst(statuses: readonly ExitStatus[]): ExitStatus {
  return statuses.find(({ code }) => code) ?? statuses.find(({ code }) => code === undefined) ?? SUCCESS;
}

/** Gives up on what a command does to these places. */
export function leaveUnknown(machine: Machine, places: readonly Resolved[], program: string): ExitStatus {
  const reason = `${program} is not followed here`;
  for (const place of places) {
    const { files } = machine.state;
    const isOne = place.state !== "unknown" && files.mountOf(place.path)?.path !== place.path && place.path !== "/";
    if (isOne && !files.isReadOnly(place.path) && (place.state === "present" || place.creatable))
      machine.put(place.path, unknownNode(reason));
    else if (place.state === "unknown") machine.disturb(reachOf(machine, place), reason);
    else if (place.state === "present") machine.disturb(place.path, reason);
  }
  machine.annotate({ note: "not followed: its target is unknown from here on" });
  return UNSURE;
}

/** What an earlier command left unknown may be a link to anywhere in its volume. */
function reachOf({ state: { files } }: Machine, { path }: Resolved): string {
  return files.resolve(path).state === "unknown" ? (files.mountOf(path)?.path ?? path) : path;
}

export function readFile(machine: Machine, program: string, word: Value): { status: ExitStatus; content: Value } {
  if (textOf(word) === "-" || textOf(word) === "/dev/stdin") return { status: SUCCESS, content: machine.input };
  if (textOf(word) === "/dev/null") return { status: SUCCESS, content: known("") };
  const access = machine.access(word, "read");
  const file = machine.resolve(word);
  if (file.state === "unknown") return { status: UNSURE, content: unknown(file.reason, true) };
  if (file.state === "present" && file.node.type === "file") return { status: SUCCESS, content: file.node.content };
  const why = file.state === "absent" ? NO_SUCH_FILE : "Is a directory";
  return { status: machine.fail(`${program}: ${mention(word)}: ${why}`, access), content: known("") };
}

/** Outside the mounts a script is trusted to make what it names. In a volume, what is unknown may be in its way. */
function isScratch(machine: Machine, { path, creatable }: Extract<Resolved, { state: "unknown" }>): boolean {
  return creatable && machine.state.files.mountOf(path) === undefined;
}

export function writeFile(machine: Machine, word: Value, content: Value, append: boolean): ExitStatus {
  if (textOf(word)?.startsWith("/dev/")) return SUCCESS;
  const target = machine.resolve(word);
  if (target.state === "unknown" && !isScratch(machine, target)) return leaveUnknown(machine, [target], "a write");
  const old = target.state === "present" ? target.node : undefined;
  if (target.state === "absent" && !target.creatable)
    return machine.fail(`cannot create ${mention(word)}: ${NO_SUCH_FILE}`);
  if (old?.type === "folder" || textOf(word)?.endsWith("/"))
    return machine.fail(`cannot create ${mention(word)}: Is a directory`);
  if (machine.state.files.isReadOnly(target.path))
    return machine.fail(`cannot create ${mention(word)}: Read-only file system`);
  const before =
    old?.type === "file" ? old.content : target.state === "unknown" ? unknown(target.reason, true) : known("");
  const origin = machine.origin(append ? old?.origin : undefined);
  machine.put(target.path, {
    type: "file",
    content: append ? machine.concatenate([before, content]) : content,
    origin,
  });
  return SUCCESS;
}

export const cat: Command = (machine, words) => {
  const { flags, operands } = readOptions(words);
  return worst(
    (operands.length > 0 ? operands : [known("-")]).map((word) => {
      const { status, content } = readFile(machine, "cat", word);
      machine.print(flags ? unknown("cat has options", isSecret(content)) : content);
      return status;
    }),
  );
};

export const tee: Command = (machine, words) => {
  const { flags, operands } = readOptions(words, { append: "a" });
  machine.print(machine.input);
  return worst(operands.map((word) => writeFile(machine, word, machine.input, flags.includes("a"))));
};

export const touch: Command = (machine, words) => {
  const { flags, operands } = readOptions(words);
  if (flags)
    return leaveUnknown(
      machine,
      operands.map((word) => machine.resolve(word)),
      "touch",
    );
  return worst(
    operands.map((word) => {
      const target = machine.resolve(word);
      if (target.state === "present") return machine.state.files.isReadOnly(target.path) ? FAILURE : SUCCESS;
      return target.state === "unknown"
        ? leaveUnknown(machine, [target], "touch")
        : writeFile(machine, word, known(""), true);
    }),
  );
};

export const mkdir: Command = (machine, words) => {
  const { flags, operands } = readOptions(words, { parents: "p", mode: "M" });
  if (flags.endsWith("m") || /m\D/.test(flags)) operands.shift();
  return worst(
    operands.map((word) => {
      const path = machine.absolute(word);
      if (path === undefined) return leaveUnknown(machine, [machine.resolve(word)], "mkdir");
      if (!flags.includes("p")) return makeFolder(machine, path, false);
      const names = namesOf(path);
      for (let depth = 1; depth <= names.length; depth++) {
        const status = makeFolder(machine, `/${names.slice(0, depth).join("/")}`, true);
        if (status.code !== 0) return status;
      }
      return SUCCESS;
    }),
  );
};

function makeFolder(machine: Machine, path: string, mayExist: boolean): ExitStatus {
  const word = known(path.replace(/(?<=.)\/+$/, ""));
  const target = machine.resolve(word, false);
  const refuse = (why: string): ExitStatus => machine.fail(`mkdir: cannot create directory '${mention(word)}': ${why}`);
  if (target.state === "present") {
    const behind = machine.resolve(word);
    if (mayExist && behind.state === "unknown") return UNSURE;
    return mayExist && behind.state === "present" && behind.node.type === "folder" ? SUCCESS : refuse("File exists");
  }
  if (target.state === "unknown") {
    if (!isScratch(machine, target)) return leaveUnknown(machine, [target], "mkdir");
    machine.put(target.path, openFolder(target.reason));
    return mayExist ? SUCCESS : UNSURE;
  }
  if (!target.creatable) return refuse(NO_SUCH_FILE);
  if (machine.state.files.isReadOnly(target.path)) return refuse("Read-only file system");
  machine.put(target.path, EMPTY_FOLDER);
  return SUCCESS;
}

export const rm: Command = (machine, words) => {
  const { flags, operands } = readOptions(words);
  return worst(
    operands.map((word) => {
      const target = machine.resolve(word, false);
      const refuse = (why: string): ExitStatus => machine.fail(`rm: cannot remove '${mention(word)}': ${why}`);
      if (target.state === "absent") return flags.includes("f") ? SUCCESS : refuse(NO_SUCH_FILE);
      if (machine.state.files.isReadOnly(target.path))
        return target.state === "present" ? refuse("Read-only file system") : UNSURE;
      if (target.state === "unknown") {
        if (machine.absolute(word) === undefined) forgetBelow(machine, target.path);
        return flags.includes("f") ? SUCCESS : UNSURE;
      }
      if (target.node.type === "folder" && !/[rRd]/.test(flags)) return refuse("Is a directory");
      const holdsMount = machine.state.files.mounts.some((mount) => `${mount.path}/`.startsWith(`${target.path}/`));
      if (holdsMount || target.path === "/" || !hasOnly(flags, "rRfv") || /\/\.?$/.test(textOf(word) ?? "")) {
        forgetBelow(machine, target.path);
        return UNSURE;
      }
      machine.put(target.path, undefined);
      return SUCCESS;
    }),
  );
};

/** Anything below a path may be gone. */
export function forgetBelow(machine: Machine, path: string): void {
  const reason = "a removal is not followed";
  const { files } = machine.state;
  const below = files.mounts
    .map((mount) => mount.path)
    .filter((mount) => mount.startsWith(path === "/" ? path : `${path}/`));
  for (const place of [path, ...below]) {
    const found = files.resolve(place);
    if (files.isReadOnly(place) || found.state !== "present") continue;
    machine.put(
      place,
      files.mountOf(place)?.path === place || place === "/" ? openFolder(reason) : unknownNode(reason),
    );
  }
}

export const ln: Command = (machine, words) => {
  const { flags, operands } = readOptions(words, { "no-dereference": "n" });
  const last = operands.length > 1 ? operands.pop() : known(".");
  if (!last) return FAILURE;
  const folder = machine.resolve(last, !/[nT]/.test(flags));
  const isInto = folder.state === "present" && folder.node.type === "folder" && !flags.includes("T");
  if (
    !flags.includes("s") ||
    !hasOnly(flags, "sfnvT") ||
    folder.state === "unknown" ||
    operands.some(({ state }) => state !== "known")
  ) {
    return leaveUnknown(machine, [folder, machine.resolve(last, false)], "ln");
  }
  if (!isInto && operands.length > 1) return machine.fail(`ln: target '${mention(last)}' is not a directory`);
  return worst(
    operands.map((word) => {
      const target = textOf(word) ?? "";
      const place = machine.resolve(isInto ? known(`${folder.path}/${posix.basename(target)}`) : last, false);
      const refuse = (why: string): ExitStatus =>
        machine.fail(`ln: failed to create symbolic link '${mention(known(place.path))}': ${why}`);
      if (
        place.state === "unknown" ||
        (place.state === "present" && machine.resolve(word, false).path === place.path)
      ) {
        return leaveUnknown(machine, [place], "ln");
      }
      if (machine.state.files.isReadOnly(place.path)) return refuse("Read-only file system");
      if (place.state === "absent" && (!place.creatable || (!isInto && textOf(last)?.endsWith("/"))))
        return refuse(NO_SUCH_FILE);
      if (place.state === "present" && (!flags.includes("f") || place.node.type === "folder"))
        return refuse("File exists");
      machine.put(place.path, { type: "link", target, origin: machine.origin() });
      return SUCCESS;
    }),
  );
};

/** Its output is not computed. It still reads its files, and with `-i` it rewrites them. */
export const sed: Command = (machine, words) => {
  const files: Value[] = [];
  let hasScript = false;
  let isInPlace = false;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? known("");
    const option = word.state === "known" && /^-./.test(word.text) ? word.text : undefined;
    if (option === undefined) files.push(word);
    else if (/^(?:-[A-Za-z]*i|--in-place)/.test(option)) isInPlace = true;
    else if (/^(?:-[nrE]*[ef]|--expression|--file)/.test(option)) {
      hasScript = true;
      if (/^(?:-[nrE]*[ef]|--expression|--file)$/.test(option)) index++;
    }
  }
  const statuses = files.slice(hasScript ? 0 : 1).map((word) => {
    const { status } = readFile(machine, "sed", word);
    const file = machine.resolve(word);
    const own = machine.resolve(word, false);
    if (!isInPlace || status.code) return status;
    if (own.state !== "present" || file.state !== "present" || file.node.type !== "file")
      return leaveUnknown(machine, [own], "sed");
    if (machine.state.files.isReadOnly(own.path))
      return machine.fail(`sed: cannot rewrite ${mention(word)}: Read-only file system`);
    machine.put(own.path, {
      type: "file",
      content: unknown("edited by sed", true),
      origin: machine.origin(file.node.origin),
    });
    return status;
  });
  if (!isInPlace) machine.print(unknown("the output of sed", true));
  return worst(statuses);
};
