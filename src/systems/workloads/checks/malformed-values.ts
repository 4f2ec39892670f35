import { posix } from "node:path";
import { findLine, lastWords } from "../../../containers/log-lines.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import type { Severity } from "../../../model/codes.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import { stringAt } from "../../../model/json.ts";
import { lineAt } from "../../../model/lines.ts";
import { found } from "../../../model/lookup.ts";
import { labelOf } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import { type LoggedFailure, wasKilled } from "../crash-log.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { holderNamed } from "../holders.ts";
import { inputsChangedAfter } from "../inputs/changed-inputs.ts";
import { type Defect, ENCODED_PEM } from "../inputs/defect.ts";
import { fileDefect } from "../inputs/file-defects.ts";
import { type MalformedInput, malformedFiles, malformedVariables } from "../inputs/malformed-inputs.ts";
import { encodedPasswordFix } from "../inputs/url-password.ts";
import { fixesForDefect, type WrittenValue } from "../inputs/value-fixes.ts";
import { BAD_LOGIN } from "../inputs/variable-defects.ts";
import { containerLink, insideLink, keyLinks } from "../links.ts";

const DATABASE_LOGIN = /password authentication failed for user|access denied for user/i;
const OTHER_SERVICE = /smtp|mail|redis|rabbit|amqp|ldap|s3|aws|slack|github|token|api_?key/i;
/** A program that says this has read its settings, or never got to them. */
const OTHER_TROUBLE =
  /connection (?:refused|reset)|ECONN|timed? ?out|no such (?:host|file)|not (?:found|known|set)|ENOENT|denied|read-only|already in use|out of memory|no space|unknown (?:flag|option)|auth\w* fail/i;

/** What a container's failure says about one malformed input. */
interface Support {
  readonly basis: "fatal" | "named" | "sign" | "silence";
  readonly line?: number | undefined;
}

const BASES: Readonly<Record<Support["basis"], string>> = {
  fatal: "The container cannot start with it.",
  named: "The container's log shows it.",
  sign: "The container fails with an error of that kind.",
  silence: "This rests on its form alone: the container fails, and its log points nowhere else.",
};

/** Judges the form of all that a failing container is given, and of any other container's variables. */
export function checkInputs(evidence: ContainerEvidence): CheckResult[] {
  const inputs = [
    ...malformedVariables(evidence),
    ...(failureTextOf(evidence) === undefined ? [] : malformedFiles(evidence)),
  ];
  const supports = inputs.map((input) => supportFor(evidence, input));
  const hasNamed = supports.some((support) => support?.basis === "named");
  const guesses = inputs.filter(
    ({ defect }, index) => defect.weight === "doubtful" && supports[index]?.basis === "sign",
  );
  return inputs.flatMap((input, index) => {
    const support = supports[index];
    // Of two files that do not parse, the log's error is about the one that it names.
    const isOutdone = hasNamed && support?.basis !== "named" && support?.basis !== "fatal";
    // Charts leave many settings empty, so an error that fits several of them names none.
    const isOneOfMany = guesses.length > 1 && guesses.includes(input) && input.defect.problem === "is empty";
    return resultFor(evidence, input, isOutdone || isOneOfMany ? undefined : support);
  });
}

/** The contents of a mounted file that the container is known to read. */
export function malformedFile(evidence: ContainerEvidence, read: Read, file: VolumeFile | undefined): CheckResult[] {
  if (!file?.key) return [];
  const unusable = read.by === "template" && read.isRequired ? read.read.unusable : undefined;
  const text = textOf(file.content) ?? "";
  let defect: Defect | undefined;
  if (unusable) defect = { problem: unusable, sign: /Psych::|NoMethodError/, weight: "fatal" };
  else if (text.startsWith(ENCODED_PEM) && failureTextOf(evidence) === undefined)
    defect = fileDefect(read.path, file.key.key, text);
  const input = defect && ({ type: "file", name: read.path, defect, source: file.key } as const);
  return input ? resultFor(evidence, input, supportFor(evidence, input)) : [];
}

function failureOf({ failures, view }: ContainerEvidence): LoggedFailure | undefined {
  return failures.find(
    ({ container, stage, exit }) =>
      container === view.container.name && /^(?:run|ready|configure)$/.test(stage) && exit?.reason !== "OOMKilled",
  );
}

/** Raw: the failing container's log and the runtime's message. Undefined when the container does not fail. */
function failureTextOf(evidence: ContainerEvidence): string | undefined {
  const failure = failureOf(evidence);
  return (
    failure && (evidence.crash?.text ?? [found(failure.log)?.trimEnd(), failure.message].filter(Boolean).join("\n"))
  );
}

function supportFor(evidence: ContainerEvidence, { type, name, defect, source }: MalformedInput): Support | undefined {
  const words = failureTextOf(evidence);
  const log = words ?? "";
  const line = findLine(log, (text) => defect.sign.test(text) && !isOtherLogin(name, text));
  if (defect.weight === "fatal") return { basis: "fatal", line };
  if (words === undefined) return undefined;
  const failure = failureOf(evidence);
  if (failure?.recovery) {
    const isNew = inputsChangedAfter(failure.since, evidence).some(({ stored }) => stored.name === source?.name);
    return isNew && defect.weight === "wrong" ? { basis: "silence" } : undefined;
  }
  const quoting = lineQuoting(log, defect.quotes ?? []);
  if (quoting !== undefined) return { basis: "named", line: line ?? quoting };
  const fileName = type === "file" ? posix.basename(name) : undefined;
  const last = lastWords(log, 3).filter(([, text]) => !/\b(?:info|debug|notice)\b/i.test(text));
  const isElsewhere = last.some(([, text]) => OTHER_TROUBLE.test(text));
  const naming = last.findLast(([, text]) => fileName && text.includes(fileName))?.[0];
  if (line !== undefined) return { basis: fileName && log.includes(fileName) ? "named" : "sign", line };
  if (isElsewhere || !evidence.crash) return undefined;
  if (naming !== undefined && (defect.weight === "wrong" || defect.problem === "is empty"))
    return { basis: "named", line: naming };
  return defect.weight === "wrong" && !wasKilled(evidence.crash.failure) ? { basis: "silence" } : undefined;
}

/** A database that refuses a login says nothing of the mail server's password. */
function isOtherLogin(name: string, line: string): boolean {
  return BAD_LOGIN.test(line) && DATABASE_LOGIN.test(line) && OTHER_SERVICE.test(name);
}

/** One of the log's last lines that holds one of these texts, which may run over a line's end. */
function lineQuoting(log: string, quotes: readonly string[]): number | undefined {
  const offset = Math.max(-1, ...quotes.map((quote) => log.lastIndexOf(quote)));
  if (offset < 0) return undefined;
  const line = lineAt(log, offset) - 1;
  const isLate = line >= (lastWords(log, 6)[0]?.[0] ?? 0);
  return isLate && !/\b(?:info|debug)\b/i.test(log.split("\n")[line] ?? "") ? line : undefined;
}

function resultFor(evidence: ContainerEvidence, input: MalformedInput, support: Support | undefined): CheckResult[] {
  const { isRunning } = evidence;
  const { source, defect } = input;
  if (!support) {
    // What a producer writes is that producer's to explain, unless a crash points here.
    const holder = source && holderNamed(evidence, source);
    const isWorthWarning = defect.isPlain && !isRunning && holder?.producers.length === 0;
    const fault = isWorthWarning && inputFault(evidence, input, "warning", "");
    return fault ? [{ fault }] : [];
  }
  const basis = isRunning ? "The pods run, and will fail at their next restart." : BASES[support.basis];
  const fault = inputFault(evidence, input, isRunning ? "warning" : "error", basis);
  const explains = failureOf(evidence)?.stage ?? "run";
  return fault
    ? [{ fault, explains, line: support.line, isFallback: support.basis === "silence", isLastResort: true }]
    : [];
}

/** Undefined when the value is written nowhere yet, as where its Secret is only predicted. */
export function inputFault(
  evidence: ContainerEvidence,
  input: MalformedInput,
  severity: Severity,
  basis: string,
): Fault | undefined {
  const { workload, view, reader } = evidence;
  const { type, name, defect, source, entry } = input;
  const written = writtenValueOf(evidence, input);
  if (!written) return undefined;
  const { resource, field, text } = written;
  const container = containerLabel(view.container);
  const broken = { status: "broken", detail: defect.problem } as const;
  const said = source
    ? `Key ${source.key} of ${labelOf(resource)} ${defect.problem}. It is read as ${type} ${name} by ${container} in ${labelOf(workload)}.`
    : `Variable ${name} of ${container} in ${labelOf(workload)} ${defect.problem}.`;
  const encodedCopy = entry && defect.brief === "has an unescaped password" && encodedPasswordFix(evidence, entry);
  return {
    code: "value-invalid",
    severity,
    resource,
    field,
    // A span counts in the decoded text, so it fits only a field that holds that text as it is.
    span: stringAt(resource.body, ...field) === text ? defect.span : undefined,
    subject: written.name,
    title: `${written.name} ${defect.brief ?? defect.problem}`,
    message: `${said} ${basis}`.trimEnd(),
    chain: [
      ...(source ? keyLinks(workload, source, broken) : []),
      insideLink(workload, view.container, type, name, { field: entry, ...(source ? { status: "effect" } : broken) }),
      containerLink(workload, view.container, { status: "effect" }),
    ],
    fixes: encodedCopy ? [encodedCopy] : fixesForDefect(defect, written, reader),
  };
}

function writtenValueOf(
  evidence: ContainerEvidence,
  { name, source, entry }: MalformedInput,
): WrittenValue | undefined {
  const { workload } = evidence;
  if (!source) {
    const field = [...(entry ?? []), "value"];
    return { resource: workload, field, name, text: stringAt(workload.body, ...field) ?? "" };
  }
  const holder = holderNamed(evidence, source);
  const text = textOf(holder?.keys.get(source.key)) ?? "";
  return (
    holder?.stored && { resource: holder.stored, field: fieldOfKey(holder.stored, source.key), name: source.key, text }
  );
}
