import { posix } from "node:path";
import { foreign, mention } from "../../model/marks.ts";
import { known, textOf, type Value } from "../../model/value.ts";
import { type Command, forgetBelow, leaveUnknown, NO_SUCH_FILE, worst } from "./file-commands.ts";
import { isBelow, type Resolved } from "./file-system.ts";
import { EMPTY_FOLDER } from "./file-tree.ts";
import { type ExitStatus, FAILURE, type Machine, SUCCESS, UNSURE } from "./machine.ts";
import { hasOnly, readOptions } from "./options.ts";

/** As GNU cp behaves. Where that is rare, or differs from BusyBox, the target becomes unknown. */
interface Manner {
  readonly program: string;
  readonly isRecursive: boolean;
  /** Which links are followed: those named on the command line, or all. */
  readonly follows: "none" | "named" | "all";
  readonly keepsExisting: boolean;
}

export const cp: Command = (machine, words) => {
  const { flags, operands } = readOptions(words);
  if (!hasOnly(flags, "rRaLHPdfvpnT")) return giveUp(machine, words, "cp");
  const isRecursive = /[rRa]/.test(flags);
  const choice = flags.match(/[aLHPd]/g)?.at(-1) ?? (isRecursive ? "P" : "L");
  const follows = choice === "L" ? "all" : choice === "H" ? "named" : "none";
  const manner = { program: "cp", isRecursive, follows, keepsExisting: flags.includes("n") } as const;
  return transfer(machine, operands, flags, manner, (from, to) => copyNode(machine, from, to, manner));
};

export const mv: Command = (machine, words) => {
  const { flags, operands } = readOptions(words);
  const isPlain = hasOnly(flags, "fvT") && !operands.slice(0, -1).some((word) => /\/\.?$/.test(textOf(word) ?? ""));
  const isKnown = operands.every((word) => machine.resolve(word, false).state !== "unknown");
  if (!isPlain || !isKnown) {
    const status = giveUp(machine, operands, "mv");
    // The sources go, and whatever they are takes the place of their namesakes in the target.
    for (const word of operands) forgetBelow(machine, machine.resolve(word, false).path);
    return status;
  }
  const manner = { program: "mv", isRecursive: true, follows: "none", keepsExisting: false } as const;
  return transfer(machine, operands, flags, manner, (from, to) => {
    const target = machine.resolve(known(to), false);
    const isMountPoint = machine.state.files.mounts.some((mount) => isBelow(mount.path, from.path));
    const isSimple =
      target.state === "absent" ||
      (target.state === "present" && target.node.type === "file" && from.node.type === "file");
    if (!isSimple || isMountPoint) return leaveUnknown(machine, [target, from], "mv");
    const status = copyNode(machine, from, to, manner);
    if (status.code === undefined) return leaveUnknown(machine, [from], "mv");
    if (status.code) return status;
    if (machine.state.files.isReadOnly(from.path))
      return machine.fail(`mv: cannot remove '${foreign(from.path)}': Read-only file system`);
    machine.put(from.path, undefined);
    return SUCCESS;
  });
};

type Found = Extract<Resolved, { state: "present" }>;

function giveUp(machine: Machine, words: readonly Value[], program: string): ExitStatus {
  const { flags, operands } = readOptions(words);
  const last = operands.at(-1);
  const target = last && !/[t?]/.test(flags) ? machine.resolve(last) : undefined;
  if (target && target.state !== "present") return leaveUnknown(machine, [target], program);
  machine.disturb(target?.path ?? "/", `${program} is not followed here`);
  return UNSURE;
}

/** Works out where each source goes. */
function transfer(
  machine: Machine,
  operands: readonly Value[],
  flags: string,
  { program, follows, isRecursive }: Manner,
  move: (from: Found, to: string) => ExitStatus,
): ExitStatus {
  const last = operands.at(-1);
  const sources = operands.slice(0, -1);
  if (!last || sources.length === 0) return last?.state === "known" ? FAILURE : giveUp(machine, [], program);
  const target = machine.resolve(last);
  const isInto = target.state === "present" && target.node.type === "folder" && !flags.includes("T");
  if (!isInto && target.state !== "unknown" && sources.length > 1 && sources.every(({ state }) => state === "known")) {
    return machine.fail(`${program}: target '${mention(last)}' is not a directory`);
  }
  return worst(
    sources.map((word) => {
      const access = machine.access(word, "read");
      const from = machine.resolve(word, follows !== "none");
      if (from.state === "absent")
        return machine.fail(`${program}: cannot stat '${mention(word)}': ${NO_SUCH_FILE}`, access);
      const isFolder = from.state === "present" && from.node.type === "folder";
      if (isFolder && !isRecursive) return machine.fail(`cp: -r not specified; omitting directory '${mention(word)}'`);
      const name = word.state === "known" ? posix.basename(word.text) : "..";
      const destination = machine.absolute(last);
      if (target.state === "unknown" || destination === undefined || name === ".." || (!isInto && sources.length > 1)) {
        return giveUp(machine, [last], program);
      }
      const to = isInto ? posix.join(target.path, name) : destination.replace(/(?<=.)\/+$/, "");
      if (from.state === "unknown") return giveUp(machine, [known(to)], program);
      if (!isInto && !isFolder && destination.endsWith("/"))
        return machine.fail(`${program}: cannot create '${mention(last)}': Not a directory`);
      return move(from, to);
    }),
  );
}

function copyNode(machine: Machine, from: Found, to: string, manner: Manner): ExitStatus {
  const { program } = manner;
  const target = machine.resolve(known(to), false);
  const old = target.state === "present" ? target.node : undefined;
  const refuse = (why: string): ExitStatus => machine.fail(`${program}: cannot create '${foreign(to)}': ${why}`);
  if (target.state === "unknown") return leaveUnknown(machine, [target], program);
  if (target.state === "absent" && !target.creatable) return refuse(NO_SUCH_FILE);
  if (from.path === target.path) return refuse("it is the same file");
  if (old?.type === "link" || isBelow(target.path, from.path) || (old && from.node.type === "link")) {
    return leaveUnknown(machine, [machine.resolve(known(to)), target], program);
  }
  if (old && (old.type === "folder") !== (from.node.type === "folder"))
    return refuse("a file and a folder have one name");
  if (old?.type !== "folder" && machine.state.files.isReadOnly(target.path)) return refuse("Read-only file system");
  const { node } = from;
  if (node.type !== "folder") {
    // Versions of cp differ on the status when it skips a file.
    if (old && manner.keepsExisting) return UNSURE;
    const origin = machine.origin(node.origin, from.path);
    machine.put(
      target.path,
      node.type === "file" ? { type: "file", content: node.content, origin } : { ...node, origin },
    );
    return SUCCESS;
  }
  if (!old) machine.put(target.path, EMPTY_FOLDER);
  if (node.open !== undefined) machine.disturb(target.path, node.open);
  const names = machine.state.files.list(from.path, node);
  return machine.nested(() =>
    worst(
      names.map((name) => {
        machine.spend();
        const path = posix.join(from.path, name);
        const child = machine.resolve(known(path), manner.follows === "all");
        const place = posix.join(target.path, name);
        if (child.state === "absent")
          return machine.fail(`${program}: cannot stat '${foreign(path)}': ${NO_SUCH_FILE}`);
        if (child.state === "unknown" || isBelow(from.path, child.path))
          return leaveUnknown(machine, [machine.resolve(known(place), false)], program);
        return copyNode(machine, child, place, manner);
      }),
    ),
  );
}
