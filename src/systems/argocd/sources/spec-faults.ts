import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { groupBy } from "../../../model/multimap.ts";
import { documentOf } from "../../../model/origin.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import { proposeRemoval, proposeSetting } from "../../kit/fixes/proposals.ts";
import type { ApplicationFault } from "../application-faults.ts";
import { DESTINATION } from "../application-fields.ts";
import { type Application, type ApplicationSource, knownText } from "./application-source.ts";

export const INVALID_DESTINATION = {
  code: "field-invalid",
  subject: "destination",
  title: "the destination is invalid",
  but: "a destination takes exactly one of them",
} as const;

export function bothServerAndName(resource: Resource): ApplicationFault {
  // A name that a templatePatch gives has no field of its own to remove.
  const fixes = (path: FieldPath): Proposal[] =>
    path.at(-1) === "name" ? [proposeRemoval("Keep only the server", resource, path)] : [];
  return { ...INVALID_DESTINATION, place: [...DESTINATION, "name"], gives: "gives both a server and a name", fixes };
}

/** What Argo CD refuses in a source before it reads any file. */
export function sourceSpecFault(
  application: Application,
  { place, spec }: ApplicationSource,
): ApplicationFault | undefined {
  const { writtenIn: resource } = application;
  const path = knownText(application, ...place, "path");
  const fault = { code: "field-invalid", subject: "path", title: "the source path is invalid" } as const;
  if (path === "" && spec.repoURL && !spec.chart && !spec.ref && !String(spec.repoURL).startsWith("oci://"))
    return { ...fault, place, gives: "gives no path", but: "a source needs a path or a chart (InvalidSpecError)" };
  if (!path?.startsWith("/") || spec.chart) return undefined;
  const fixes = (field: FieldPath): Proposal[] => {
    const written = stringAt(resource.body, ...field);
    const value = written?.replace(/^\/+/, "") || ".";
    return written?.startsWith("/")
      ? [proposeSetting("Drop the first slash", resource, field, value, { uncovers: true })]
      : [];
  };
  const but = "it must count from the repository's root, with no slash before it (app path is absolute)";
  return { ...fault, place: [...place, "path"], gives: `gives the path ${foreign(path)}`, but, fixes };
}

/** An ApplicationSet's destinations are held against the known clusters. These hold whatever clusters there are. */
export function destinationSpecFaults(application: Application): ApplicationFault[] {
  const { writtenIn: resource } = application;
  const [server, name] = ["server", "name"].map((key) => knownText(application, ...DESTINATION, key));
  if (server && name) return [bothServerAndName(resource)];
  if (!server || !/^[a-z][a-z\d-]*$/.test(server)) return [];
  const fixes = (path: FieldPath): Proposal[] => [
    { title: "Rename server to name", edits: [{ resource, op: "move", path, to: [...DESTINATION, "name"] }] },
  ];
  const but = "server takes a cluster's URL, and its name goes under name";
  return [{ ...INVALID_DESTINATION, place: [...DESTINATION, "server"], gives: `gives ${foreign(server)}`, but, fixes }];
}

/** Between sources, a repeated object is the way to override one. Within a source it is a slip. */
export function repeatedObjectFaults({ place }: ApplicationSource, objects: readonly Resource[]): ApplicationFault[] {
  const named = objects.filter(({ body }) => stringAt(body, "metadata", "name"));
  return [...groupBy(named, ({ key }) => key).values()].flatMap((same) => {
    const [first, last] = [same[0], same.at(-1)].map((object) => object && documentOf(object.origin)?.file.path);
    const [object] = same;
    if (!object || first === last || same.every(({ body }) => JSON.stringify(body) === JSON.stringify(object.body)))
      return [];
    return {
      code: "ownership-conflict",
      severity: "warning",
      blocks: false,
      place: [...place, "path"],
      subject: labelOf(object),
      title: `two files define ${object.kind} ${object.name}`,
      gives: `holds ${labelOf(object)} in both ${first} and ${last}`,
      but: "Argo CD applies only the last (RepeatedResourceWarning)",
      fixes: () => [{ title: "Give each its own name, or delete one" }],
    };
  });
}
