import { posix } from "node:path";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { isBelow } from "../../../languages/shell/file-system.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import type { Fault } from "../../world.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { mountSingly } from "../files/file-fixes.ts";
import { containerLink, fileLinks } from "../links.ts";
import { givenTo } from "./given-text.ts";
import { faultAt, rewrite } from "./grounding.ts";

/** The runtime could not start the program, so there is no log, only the runtime's message. */
export function isStartError(message: string): boolean {
  return /OCI runtime|failed to create (?:containerd|shim) task|container create failed/.test(message);
}

export function startFault(evidence: ContainerEvidence, message: string): Fault | undefined {
  const fault = commandFault(evidence, message) ?? mountFault(evidence, message) ?? memoryFault(evidence, message);
  const said = message.replace(/^.*(?:container process|container init): /s, "").replace(/: unknown$/, "");
  return fault && { ...fault, message: `${fault.message} The runtime says: ${foreign(said)}` };
}

function commandFault(evidence: ContainerEvidence, message: string): Fault | undefined {
  const { workload, view } = evidence;
  const program = /exec: \\?"(.{1,4000}?)\\?": (?:executable file not found|stat )/.exec(message)?.[1];
  const [given] = givenTo(evidence);
  if (given?.kind !== "argument" || given.text !== program?.replaceAll('\\"', '"')) return undefined;
  const list = given.field.slice(0, -1);
  const who = containerLabel(view.container);
  const at = faultAt(evidence, { given }, "is no program");
  if (given.text.startsWith("-")) {
    const isCommand = list.at(-1) === "command";
    const fix: Proposal =
      isCommand && !view.container.body.args
        ? {
            title: "Move command to args",
            edits: [{ resource: workload, op: "move", path: list, to: [...view.container.field, "args"] }],
          }
        : {
            title: `Put the program's name first in ${list.at(-1)}`,
            status: "needs-value",
            edits: [{ resource: workload, op: "insert", path: given.field, value: "<VALUE>" }],
            caveat: "Replace <VALUE> first",
          };
    const why = isCommand
      ? "command replaces the image's entrypoint"
      : "the image has no entrypoint, and args replaces its command";
    return {
      ...at,
      title: "a flag stands in place of the program",
      message: `${given.name} of ${who} is a flag, and is run as the program: ${why}.`,
      fixes: [fix],
    };
  }
  if (/\s/.test(given.text)) {
    const words = /["'$|&;<>*]/.test(given.text) ? ["sh", "-c", given.text] : given.text.trim().split(/\s+/);
    const edits = words.map((value, index): Edit => {
      return { resource: workload, op: index === 0 ? "set" : "insert", path: [...list, index], value };
    });
    const fixes = given.isEditable
      ? [{ title: words[0] === "sh" ? "Run it with sh -c" : "Make each word an entry of its own", edits }]
      : [];
    return {
      ...at,
      title: "a whole command line is one entry",
      message: `${given.name} of ${who} holds a whole command line, and no shell splits it into words.`,
      fixes,
    };
  }
  // Why a path under a mount is missing is for the checks of files to say.
  if (given.text.startsWith("/") && view.files.mountOf(given.text)) return undefined;
  const name = foreign(given.text);
  return {
    ...at,
    title: `the image has no ${foreign(posix.basename(given.text))}`,
    message: `${given.name} of ${who} runs ${name}, which image ${stringAt(view.container.body, "image")} does not have.`,
    fixes: rewrite({ given }, "Name a program that the image has"),
  };
}

/** The runtime could not make a mount point, because a read-only mount covers its folder. */
function mountFault(evidence: ContainerEvidence, message: string): Fault | undefined {
  const { view, pod } = evidence;
  const inner = /to rootfs at \\?"([^"\\]{1,1000})/.exec(message)?.[1];
  if (!inner || !/read-only file system/.test(message)) return undefined;
  // In nearly every image /var/run is a link to /run.
  const real = (path: string): string => path.replace(/^\/var(?=\/run(?:\/|$))/, "");
  const outer = view.container.mounts.findLast(
    ({ path }) => path !== inner && isBelow(real(inner), real(path)) && view.files.isReadOnly(path),
  );
  if (!outer) return undefined;
  const field = [...outer.field, "mountPath"];
  return {
    code: "mount-conflict",
    field,
    subject: outer.path,
    title: `the mount at ${outer.path} blocks another`,
    message: `Volume ${outer.volume} is mounted read-only at ${outer.path} in ${containerLabel(view.container)}, so the mount point ${foreign(inner)} cannot be made inside it.`,
    chain: fileLinks(evidence, outer.path, { status: "broken", detail: "is read-only", field }),
    fixes: pod.volumes.get(outer.volume)?.files.length ? mountSingly(evidence, outer) : [],
  };
}

/** `memory: 128m` is a tenth of a byte, and `128` is 128 bytes. */
function memoryFault({ workload, view: { container } }: ContainerEvidence, message: string): Fault | undefined {
  const field = [...container.field, "resources", "limits", "memory"];
  const limit = stringAt(workload.body, ...field);
  if (!limit || !/memory limit|memory\.(?:max|limit)|OOM/i.test(message)) return undefined;
  const [, amount] = /^(\d+)[mk]?$/.exec(limit) ?? [];
  const requests = [...container.field, "resources", "requests", "memory"];
  const edits = [field, requests]
    .filter((path) => stringAt(workload.body, ...path) === limit)
    .map((path): Edit => ({ resource: workload, op: "set", path, value: `${amount}Mi` }));
  return {
    code: "field-invalid",
    field,
    subject: "memory",
    title: `a memory limit of ${limit} is too low`,
    message: `The memory limit of ${containerLabel(container)} is ${limit}, too little to start it.`,
    chain: [containerLink(workload, container, { status: "broken", detail: `may use ${limit} of memory`, field })],
    fixes: [
      amount ? { title: `Write ${amount}Mi`, edits } : { title: "Raise the memory limit", status: "needs-value" },
    ],
  };
}
