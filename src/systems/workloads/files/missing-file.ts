import { posix } from "node:path";
import type { Read } from "../../../containers/reads.ts";
import type { Gap } from "../../../containers/why-missing.ts";
import { foreign } from "../../../model/marks.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import { textOf } from "../../../model/value.ts";
import type { Fault } from "../../world.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { containerLink, insideLink } from "../links.ts";
import { reasonFor, sourceName } from "./missing-file-reasons.ts";
import { readerLinks, readerName, scriptField, templateField } from "./script-sources.ts";

export function missingFileFault(evidence: ContainerEvidence, read: Read, gap: Gap): Fault {
  const { workload, view } = evidence;
  const { why, links, fixes, script, ...overrides } = reasonFor(evidence, read, gap);
  const path = foreign(read.path);
  const isBrokenBefore = links.some(({ status }) => status === "broken");
  const file = insideLink(workload, view.container, "file", path, { detail: "is not there" });
  const detail = read.by === "setting" ? `names it in ${read.label}` : undefined;
  const end = containerLink(workload, view.container, { status: "effect", detail });
  const template = script ?? readerField(evidence, read);
  return {
    code: "mount-missing",
    field: read.by === "setting" ? read.field : view.container.field,
    subject: read.path,
    mergeKey: `${read.path} ${gap.type}`,
    title: `${read.path.length <= 31 ? path : foreign(posix.basename(read.path))} is not there`,
    message: `${path} is not there for ${readerName(view, read)}. ${why}.${namedIn(evidence, read)}`,
    chain: [...links, { ...file, status: isBrokenBefore ? "effect" : "broken" }, ...readerLinks(evidence, read), end],
    fixes,
    stepper: template && { template, inputSet: 0 },
    ...overrides,
  };
}

/** The log alone does not say where the program got the path. */
function namedIn({ pod, view }: ContainerEvidence, read: Read): string {
  if (read.by !== "log") return "";
  const file = view.container.mounts
    .flatMap(({ volume }) => pod.volumes.get(volume)?.files ?? [])
    .find(({ content }) => textOf(content)?.includes(read.path));
  return file ? ` The path is written in ${sourceName(file)}.` : "";
}

function readerField(evidence: ContainerEvidence, read: Read): TemplateField | undefined {
  if (read.by === "template") return templateField(evidence, evidence.view, read.template);
  if (read.by !== "script") return undefined;
  const { script, step } = read.access.site;
  return scriptField(evidence, evidence.view, script, { step, message: `${foreign(read.path)} is not there` });
}
