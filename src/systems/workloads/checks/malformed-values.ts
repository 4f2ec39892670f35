import { findLine } from "../../../containers/log-lines.ts";
import { containerLabel, type KeySource } from "../../../containers/pod-spec.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { decodeBase64, fieldOfKey } from "../../../model/contents.ts";
import type { Proposal } from "../../../model/fix.ts";
import type { Link } from "../../../model/graph.ts";
import { SECRET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { patchOrReplace } from "../../../model/patch-or-replace.ts";
import { labelOf, type Resource, targetOf } from "../../../model/resource.ts";
import { shellQuote } from "../../../model/shell-quote.ts";
import { textOf } from "../../../model/value.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { readerName } from "../files/script-sources.ts";
import { asEffects, containerLink, insideLink, keyLinks } from "../links.ts";

const ENCODED_PEM = "LS0tLS1CRUdJTi";
const URL_START = /^[a-z][\w+.:-]{1,30}:\/\//i;
const PASSWORD_NAME = /pass(?:word|wd)?$|pwd$|token$|api_?key$|secret(?:_?key)?$|access_?key(?:_id)?$|user(?:name)?$/i;
const BAD_URL =
  /invalid control character|invalid (?:URL|URI|port|header)|Illegal character|bad URI|InvalidURL|ERR_INVALID_(?:URL|CHAR)|unsupported protocol scheme|missing (?:protocol )?scheme|could not parse.{0,30}URL/i;
const BAD_LOGIN =
  /authentication fail|access denied for user|invalid (?:password|credentials|token|header)|WRONGPASS|login failed|unauthorized|SignatureDoesNotMatch/i;
const DATABASE_LOGIN = /password authentication failed for user|access denied for user/i;
const OTHER_SERVICE = /smtp|mail|redis|rabbit|amqp|ldap|s3|aws|slack|github|token|api_?key/i;
const BAD_PEM = /failed to find any PEM data|no start line|PEM routines|(?:decode|parse|invalid).{0,20}PEM/i;

/** What is wrong with the form of a value, and how a log would show it. */
interface ValueDefect {
  /** Completes "its value …". */
  readonly problem: string;
  readonly sign: RegExp;
  /** It is wrong whatever the program, so it is worth a warning without a log. */
  readonly isPlain: boolean;
  /** The container cannot start with it, whatever its log says. */
  readonly isFatal?: boolean;
  readonly cure?: "trim" | "decode";
  /** The value without its line break. A log that quotes it with the break is a sign too. */
  readonly quoted?: string;
}

export function checkVariableValues(evidence: ContainerEvidence): CheckResult[] {
  const { workload, view } = evidence;
  return [...view.environment.variables].flatMap(([name, { value, source, field }]) => {
    const defect = source && variableDefect(name, textOf(value) ?? "");
    if (!defect) return [];
    const user = `variable ${name} of ${containerLabel(view.container)}`;
    return resultFor(evidence, source, defect, user, insideLink(workload, view.container, "variable", name, { field }));
  });
}

/** The contents of a mounted file that the container reads. */
export function malformedFile(evidence: ContainerEvidence, read: Read, file: VolumeFile | undefined): CheckResult[] {
  if (!file?.key) return [];
  const unusable = read.by === "template" && read.isRequired ? read.read.unusable : undefined;
  const defect: ValueDefect | undefined = unusable
    ? { problem: unusable, sign: /Psych::|NoMethodError/, isPlain: true, isFatal: true }
    : fileDefect(file);
  const link = insideLink(evidence.workload, evidence.view.container, "file", read.path);
  return defect ? resultFor(evidence, file.key, defect, readerName(evidence.view, read), link) : [];
}

/** A program finds its certificates by itself, and its complaint names none of them. */
export function checkCertificates(evidence: ContainerEvidence): CheckResult[] {
  const { workload, pod, view, crash } = evidence;
  if (!crash?.text || !BAD_PEM.test(crash.text)) return [];
  const files = view.container.mounts.flatMap(({ volume }) => pod.volumes.get(volume)?.files ?? []);
  return files.flatMap((file) => {
    const defect = fileDefect(file);
    const link = insideLink(workload, view.container, "file", file.path);
    return defect && file.key ? resultFor(evidence, file.key, defect, containerLabel(view.container), link) : [];
  });
}

function fileDefect({ content, path }: VolumeFile): ValueDefect | undefined {
  if (!textOf(content)?.startsWith(ENCODED_PEM)) return undefined;
  return {
    problem: "is PEM that was encoded in base64 twice",
    sign: BAD_PEM,
    isPlain: /\.(?:crt|pem|key)$/.test(path),
    cure: "decode",
  };
}

function variableDefect(name: string, text: string): ValueDefect | undefined {
  const line = text.replace(/\r?\n$/, "");
  if (line !== text && !line.includes("\n")) {
    const problem = "ends in a line break, which a variable keeps";
    if (URL_START.test(line)) return { problem, sign: BAD_URL, isPlain: true, cure: "trim" };
    if (PASSWORD_NAME.test(name)) return { problem, sign: BAD_LOGIN, isPlain: true, cure: "trim" };
    const sign = /invalid control character|invalid header field value/;
    return { problem, sign, isPlain: false, cure: "trim", quoted: line };
  }
  if (/b(?:ase)?64|encoded/i.test(name) || text.length < 8 || text.length % 4 !== 0) return undefined;
  const problem = "was encoded in base64 twice";
  if (text.startsWith(ENCODED_PEM)) return { problem, sign: BAD_PEM, isPlain: false, cure: "decode" };
  if (!/url|uri|dsn|pass|pwd/i.test(name)) return undefined;
  const decoded = decodeBase64(text) ?? "";
  if (URL_START.test(decoded)) return { problem, sign: BAD_URL, isPlain: true, cure: "decode" };
  // Random text hardly ever decodes to printable characters.
  return /^[!-~]{8,}\n?$/.test(decoded)
    ? { problem: `looks as if it ${problem}`, sign: BAD_LOGIN, isPlain: false, cure: "decode" }
    : undefined;
}

function resultFor(
  evidence: ContainerEvidence,
  source: KeySource,
  defect: ValueDefect,
  user: string,
  link: Link,
): CheckResult[] {
  const { workload, reader, view, crash, isRunning } = evidence;
  const holder = found(reader.holder(targetOf(source.kind, workload.namespace, source.name)));
  const stored = holder?.stored;
  const log = crash?.text ?? "";
  const line =
    findLine(log, (text) => defect.sign.test(text) && !isOtherLogin(defect, user, text)) ??
    lineQuoting(log, defect.quoted);
  const explains = defect.isFatal || line !== undefined;
  // What a producer writes is that producer's to explain, unless a crash points here.
  if (!stored || !(explains || (defect.isPlain && !isRunning && holder.producers.length === 0))) return [];
  const fault: Fault = {
    code: "value-invalid",
    severity: explains && !isRunning ? "error" : "warning",
    resource: stored,
    field: fieldOfKey(stored, source.key),
    subject: source.key,
    title: `${source.key} ${defect.cure === "trim" ? "ends in a line break" : defect.cure ? "is encoded twice" : defect.problem}`,
    message: `Key ${source.key} of ${labelOf(stored)} ${defect.problem}. It is read by ${user} in ${labelOf(workload)}.`,
    chain: [
      ...keyLinks(workload, source, { status: "broken", detail: defect.problem }),
      ...asEffects([link, containerLink(workload, view.container)]),
    ],
    fixes: defect.cure
      ? [cureFor(evidence, stored, source, defect.cure, textOf(holder.keys.get(source.key)) ?? "")]
      : [],
  };
  return [{ fault, explains: explains ? "run" : undefined, line }];
}

/** A database that refuses a login says nothing of the mail server's password. */
function isOtherLogin({ sign }: ValueDefect, user: string, line: string): boolean {
  return sign === BAD_LOGIN && DATABASE_LOGIN.test(line) && OTHER_SERVICE.test(user.split(" ", 2).join(" "));
}

/** The line that shows a value with its line break, escaped or in the middle of a message. */
function lineQuoting(log: string, value: string | undefined): number | undefined {
  if (!value) return undefined;
  const offset = Math.max(
    ...["\\n", "\\r\\n", "%0A", '\n"', "\n'", "\n:"].map((ending) => log.lastIndexOf(value + ending)),
  );
  return offset < 0 ? undefined : log.slice(0, offset).split("\n").length - 1;
}

function cureFor(
  { reader }: ContainerEvidence,
  stored: Resource,
  { kind, key }: KeySource,
  cure: "trim" | "decode",
  text: string,
): Proposal {
  const title = cure === "trim" ? `Store ${key} without the line break` : `Store ${key} encoded once`;
  const caveat = "A container reads its variables when it starts, so restart the workload";
  if (kind !== SECRET) {
    const value = cure === "trim" ? text.replace(/\r?\n$/, "") : (decodeBase64(text) ?? text);
    return { title, edits: [{ resource: stored, op: "set", path: fieldOfKey(stored, key), value }], caveat };
  }
  if (stored.origin.type !== "cluster") {
    const hint =
      cure === "trim"
        ? "Encode it with printf %s, not echo"
        : "Encode it once under data, or not at all under stringData";
    return { title, status: "needs-value", caveat: `${hint}. There is no diff, since it would hold the value` };
  }
  // The value goes from kubectl to kubectl, and is never printed.
  const [kubectl, name] = [reader.kubectl(stored.namespace), shellQuote(stored.name)];
  const read = `${kubectl} get secret ${name} -o ${shellQuote(`go-template={{index .data ${JSON.stringify(key)} | base64decode}}`)}`;
  const change =
    cure === "trim"
      ? String.raw`printf %s "$value" | tr -d '\r\n' | base64 | tr -d '\n'`
      : String.raw`printf %s "$value" | tr -d '\r\n'`;
  const printedBy = `printf ${shellQuote(`{"data":{${JSON.stringify(key)}:"%s"}}`)} "$(${change})"`;
  const patch = patchOrReplace(kubectl, stored, { type: "merge", fields: [["data", key]], printedBy });
  const command = `(value=$(${read}) && ${patch.command})`;
  return { title, status: "advice", command, caveat: patch.caveat ? `${patch.caveat}. ${caveat}` : caveat };
}
