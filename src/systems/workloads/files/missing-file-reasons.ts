import { posix } from "node:path";
import { TOKEN_FOLDER } from "../../../containers/injected.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { mountAt } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { type Gap, pathInside } from "../../../containers/why-missing.ts";
import { isBelow, namesOf } from "../../../languages/shell/file-system.ts";
import type { Proposal } from "../../../model/fix.ts";
import type { Link } from "../../../model/graph.ts";
import { at, stringAt } from "../../../model/json.ts";
import { SERVICE_ACCOUNT } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { targetOf } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import { textOf } from "../../../model/value.ts";
import { listed } from "../../../model/wording.ts";
import { appendItem, proposeSetting, proposeSplice } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { keySourceLabel } from "../holders.ts";
import { containerLink, sourceLinks, volumeLink } from "../links.ts";
import { copyItToo, followLinks, mountIt, mountSingly, projectIt, readInstead, renameItem } from "./file-fixes.ts";
import { scriptField, siteLabel, siteLink, siteText } from "./script-sources.ts";

/** Folders that images fill, which a mount is more likely to hide than to replace. */
const IMAGE_FOLDER =
  /^\/(?:etc|app|opt|srv|home|usr(?:\/.*)?|var\/www(?:\/html)?|etc\/(?:nginx|apache2|httpd|ssl(?:\/certs)?|ssh|php.*))$/;

/** Keys and certificates, which no image brings for its user. */
const OWN_FILE = /\.(?:pem|crt|key|p12|jks|htpasswd)$/;

const AUTOMOUNT = "automountServiceAccountToken";

/** The part of a fault that depends on why the file is missing. */
interface MissingFileReason extends Partial<Pick<Fault, "code" | "field" | "title">> {
  /** A sentence. */
  readonly why: string;
  /** The links before the file, one of them broken. With none broken, the file is. */
  readonly links: readonly Link[];
  readonly fixes: readonly Proposal[];
  readonly script?: TemplateField | undefined;
}

export function sourceName({ key, volume }: VolumeFile): string {
  return key ? keySourceLabel(key) : `a file of volume ${volume.name}`;
}

export function reasonFor(evidence: ContainerEvidence, read: Read, gap: Gap): MissingFileReason {
  const { workload, pod, view } = evidence;
  switch (gap.type) {
    case "dangling": {
      const { site, by } = gap.write;
      const copier = pod.containers.find(({ container }) => container.name === by) ?? view;
      const message = "it copies the kubelet's links, and not the hidden folder that they point into";
      return {
        title: `${foreign(posix.basename(read.path))} is a dangling link`,
        field: copier.container.field,
        why: `It is a dangling link: ${containerLabel(copier.container)} runs ${siteText(site) || "cp without -L"}, which copies a volume's links and not the files behind them`,
        links: [
          ...sourceLinks(evidence, gap.file),
          containerLink(workload, copier.container),
          siteLink(evidence, site, "broken"),
        ],
        fixes: followLinks(evidence, copier, gap.write),
        script: scriptField(evidence, copier, site.script, { step: site.step, message }),
      };
    }
    case "not-copied": {
      const { init, file, from } = gap;
      const loop =
        init.run?.steps.findLastIndex(({ script, span }) => script.text.startsWith("for ", span.start)) ?? -1;
      const step = loop >= 0 ? loop : (init.run?.steps.length ?? 1) - 1;
      const script = init.run?.steps[step]?.script;
      return {
        title: `${posix.basename(from)} is never copied`,
        field: init.container.field,
        why: `The ${containerLabel(init.container)} has ${sourceName(file)} at ${from}, and never copies it to ${gap.to}`,
        links: [
          ...sourceLinks(evidence, file),
          containerLink(workload, init.container, { status: "broken", detail: `never copies ${from}` }),
        ],
        fixes: copyItToo(evidence, gap),
        script: script && scriptField(evidence, init, script, { step, message: `nothing here copies ${from}` }),
      };
    }
    case "not-projected": {
      const { init, volume, path, test } = gap;
      const message = `volume ${volume.name} has no ${foreign(path)}, so it is not copied`;
      const advice: Proposal = { title: `Add a source that writes ${foreign(path)} to the volume`, status: "advice" };
      const fixes = projectIt(evidence, volume, path);
      return {
        field: volume.field,
        why: `Volume ${volume.name} has no source for ${foreign(path)}, so ${containerLabel(init.container)} has nothing to copy (${siteLabel(test.site)})`,
        links: [
          volumeLink(workload, volume, { status: "broken", detail: `has no source for ${foreign(path)}` }),
          containerLink(workload, init.container, {
            status: "effect",
            detail: `copies ${foreign(posix.basename(test.path))} if it is there`,
          }),
          siteLink(evidence, test.site, "effect"),
        ],
        fixes: fixes.length > 0 ? fixes : [advice],
        script: scriptField(evidence, init, test.site.script, { step: test.site.step, message }),
      };
    }
    case "not-shared": {
      const { container } = gap.init;
      const { volume, path, inside } = gap.mount;
      const value = { name: volume, mountPath: path, ...(inside?.length ? { subPath: inside.join("/") } : {}) };
      const title = `Mount volume ${volume} at ${path} in ${containerLabel(container)}`;
      return {
        field: container.field,
        why: `The ${containerLabel(container)} uses ${path} without mounting volume ${volume}, so what it writes there is lost`,
        links: [containerLink(workload, container, { status: "broken", detail: `does not mount volume ${volume}` })],
        fixes: [{ title, edits: [appendItem(workload, [...container.field, "volumeMounts"], value)] }],
      };
    }
    case "written-outside": {
      const { init, argument, at: written, to } = gap;
      const start = argument.text.indexOf(written);
      const span = { start, end: start + written.length };
      return {
        field: argument.field,
        why: `The ${containerLabel(init.container)} writes ${written}, which lies in no volume and is lost when it ends`,
        links: [containerLink(workload, init.container, { status: "broken", detail: `writes it to ${written}` })],
        fixes: [proposeSplice(`Write it to ${to}`, workload, argument.field, span, to)],
      };
    }
    case "misnamed": {
      const { file, path, seenAt } = gap;
      const isItemWrong = file.key?.key === posix.basename(path);
      const fixes = [...renameItem(evidence, file, path), ...readInstead(evidence, read, seenAt)];
      return {
        ...(isItemWrong && file.item && { field: file.item.pathField }),
        why: `Volume ${file.volume.name} writes ${sourceName(file)} as ${seenAt}`,
        links: sourceLinks(evidence, file, { status: "broken", detail: `writes it as ${file.path}` }),
        fixes: [...projectIt(evidence, file.volume, path), ...(isItemWrong ? fixes : fixes.reverse())],
      };
    }
    case "elsewhere": {
      const { file, seenAt } = gap;
      const where = seenAt ? `is at ${seenAt}` : `is not mounted in ${containerLabel(view.container)}`;
      if (mountAt(pod, view, read.path).volume?.sources && !seenAt && read.by === "log")
        return unexplained(evidence, read);
      return {
        why: `Volume ${file.volume.name} has ${sourceName(file)}, which ${where}`,
        links: sourceLinks(evidence, file, { status: "broken", detail: where }),
        fixes: [...(seenAt ? readInstead(evidence, read, seenAt) : []), ...mountIt(evidence, file, read.path)],
      };
    }
    default:
      return unexplained(evidence, read);
  }
}

/** The pod's own setting decides, and failing that its ServiceAccount's. */
function tokenSwitchedOff({ workload, reader, pod: { spec } }: ContainerEvidence): MissingFileReason | undefined {
  const name = stringAt(spec.body, "serviceAccountName") ?? "default";
  const own = at(spec.body, AUTOMOUNT);
  const account = found(reader.get(targetOf(SERVICE_ACCOUNT, workload.namespace, name)));
  if ((own ?? at(account?.body, AUTOMOUNT)) !== false) return undefined;
  const field = [...spec.field, AUTOMOUNT];
  return {
    title: "the ServiceAccount token is not mounted",
    ...(own === false && { field }),
    why: `${own === false ? "The pod spec" : `ServiceAccount ${name}`} sets ${AUTOMOUNT} to false`,
    links: [],
    fixes: [proposeSetting(`Set ${AUTOMOUNT} to true`, workload, field, true)],
  };
}

function unexplained(evidence: ContainerEvidence, read: Read): MissingFileReason {
  const { workload, pod, view } = evidence;
  const point = read.files.mountOf(read.path);
  const { mount, volume } = mountAt(pod, view, read.path);
  const unmounted =
    isBelow(read.path, TOKEN_FOLDER) && mount?.path !== TOKEN_FOLDER ? tokenSwitchedOff(evidence) : undefined;
  if (unmounted) return unmounted;
  if (!point || !mount || !volume) {
    const why = point
      ? `It lies in volume ${point.volume}`
      : "No mount provides it, and by the log the image does not have it";
    return { why, links: [], fixes: [] };
  }
  const folder = read.files.resolve(mount.path);
  const names =
    folder.state === "present" && folder.node.type === "folder" ? read.files.list(folder.path, folder.node) : [];
  const held = names.filter((name) => !name.startsWith(".."));
  const isWhole = read.files.resolve(read.path).state === "absent";
  const holds = held.length > 0 ? `holds only ${foreign(listed(held))}` : "is empty";
  const files = pod.volumes.get(volume.name)?.files ?? [];
  const fixes = projectIt(evidence, volume, pathInside(point, read.path) ?? "");
  const isIncluded = files.some(({ content }) => textOf(content)?.includes(posix.basename(read.path)));
  const hides =
    read.by === "log" &&
    isWhole &&
    fixes.length === 0 &&
    (!OWN_FILE.test(read.path) || isBelow(mount.path, "/etc/ssl")) &&
    (IMAGE_FOLDER.test(mount.path) || (isIncluded && namesOf(mount.path)[0] === "etc"));
  if (hides) {
    return {
      code: "mount-conflict",
      field: [...mount.field, "mountPath"],
      title: `a mount hides ${foreign(posix.basename(read.path))}`,
      why: `Volume ${volume.name} is mounted over the whole of ${mount.path}, which hides what the image has there, and it ${holds}`,
      links: [volumeLink(workload, volume, { status: "broken", detail: `is mounted over ${mount.path}` })],
      fixes: mountSingly(evidence, mount),
    };
  }
  const origin = [
    ...new Set(volume.sources?.flatMap(({ holder }) => (holder ? [`${holder.kind.kind} ${holder.name}`] : []))),
  ];
  const named = `Volume ${volume.name}${origin.length > 0 ? ` (${listed(origin, 3)})` : ""}`;
  return {
    why: `${named} is mounted at ${mount.path}${isWhole ? ` and ${holds}` : ", and by the log it lacks the file"}`,
    links: [volumeLink(workload, volume, { status: "broken", detail: isWhole ? holds : "lacks the file" })],
    fixes,
  };
}
