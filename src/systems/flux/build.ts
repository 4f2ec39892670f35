import { at, type JsonObject, listAt, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { BuildRequest } from "../../model/wants.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { foldersOf, isUnlisted, SCANNED, similarPath } from "../kit/repositories/folders.ts";
import type { World } from "../world.ts";
import { EXTERNAL_ARTIFACT } from "./kinds.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { type Checkout, folderOf } from "./repository.ts";

const PATH = ["spec", "path"];

/** What Flux adds to the folder's own kustomization. */
function overlayOf({ body }: Resource): JsonObject {
  const fields = ["namePrefix", "nameSuffix", "patches", "images", "components"].map((name) => [
    name,
    at(body, "spec", name),
  ]);
  return Object.fromEntries(
    [["namespace", stringAt(body, "spec", "targetNamespace")], ...fields].filter(([, value]) => value),
  );
}

export function requestFor(
  kustomization: Resource,
  { repository, folder }: Checkout,
): BuildRequest & { overlay: JsonObject } {
  return { repository, path: folder || ".", overlay: overlayOf(kustomization) };
}

/** The objects that kustomize makes of a Kustomization's path; undefined when they cannot be had. */
export function buildObjects(
  kustomization: Resource,
  checkout: Checkout,
  source: Resource | undefined,
  world: World,
): readonly Resource[] | undefined {
  const { repository, folder: path } = checkout;
  const request = requestFor(kustomization, checkout);
  const { overlay } = request;
  const giveUp = (reason: string): undefined => void world.unverified(reason, { field: PATH });
  if (hasPlaceholder(path) || hasPlaceholder(JSON.stringify(overlay.components ?? "")))
    return giveUp("its path holds a variable");
  const folders = foldersOf(repository, world);
  // The artifact may then differ from the checkout.
  const isReshaped =
    listAt(source?.body, "spec", "include").length > 0 ||
    stringAt(kustomization.body, "spec", "sourceRef", "kind") === EXTERNAL_ARTIFACT.kind;
  if (folders && !folders.has(path)) {
    if (isReshaped) return giveUp("its source is put together from several places");
    if (isUnlisted(repository, path, world)) return giveUp("its path lies behind a link or in a submodule");
    reportNoPath(kustomization, checkout, folders, world);
    return undefined;
  }
  const build = world.build(request);
  if (build.state !== "present") return giveUp(build.state === "unknown" ? build.reason : "its path could not be read");
  const { error, objects, isReported } = build.value;
  if (error === undefined) return objects;
  const skipsComponents = at(kustomization.body, "spec", "ignoreMissingComponents") === true && overlay.components;
  const ignoresFiles = at(source?.body, "spec", "ignore") !== undefined;
  if (isReshaped || ignoresFiles || skipsComponents)
    return giveUp("kustomize refuses the checkout, but Flux leaves out or adds files");
  if (isReported) return giveUp("its path does not build");
  world.report({
    code: "field-invalid",
    field: PATH,
    subject: "build",
    title: "its path does not build",
    message: `${labelOf(kustomization)} applies nothing, since kustomize cannot build ${path || "the root"}: ${foreign(error)}`,
  });
  return undefined;
}

function reportNoPath(
  resource: Resource,
  { repository, folder: path }: Checkout,
  folders: ReadonlySet<string>,
  world: World,
): void {
  const near = similarPath(path, folders);
  const root = path.slice(0, path.length - folderOf(resource).length);
  const meant = near?.startsWith(root) ? near.slice(root.length) : undefined;
  world.report({
    code: "field-invalid",
    severity: repository === SCANNED && !world.coverage.provesAbsence ? "warning" : "error",
    field: PATH,
    subject: path,
    title: "its path does not exist",
    message: `${labelOf(resource)} applies ${path}, but ${repository === SCANNED ? "this checkout" : foreign(repository)} has no such folder`,
    fixes:
      meant === undefined
        ? []
        : [proposeSetting(`Use the path ./${meant}`, resource, PATH, `./${meant}`, { uncovers: true })],
  });
}
