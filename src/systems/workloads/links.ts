import { type Container, containerLabel, type KeySource, type Volume } from "../../containers/pod-spec.ts";
import type { VolumeFile } from "../../containers/volumes.ts";
import { keyLink, type Link, type LinkExtras, objectLink, partLink } from "../../model/graph.ts";
import { unmarked } from "../../model/marks.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import type { ContainerEvidence } from "./evidence.ts";

export function containerLink(workload: Resource, container: Container, extras: LinkExtras = {}): Link {
  return partLink(workload, "container", containerLabel(container), { field: container.field, ...extras });
}

export function volumeLink(workload: Resource, volume: Volume, extras: LinkExtras = {}): Link {
  return partLink(workload, "volume", `volume ${volume.name}`, { field: volume.field, ...extras });
}

/** Two containers may see different things under one name, so the container is part of the id. */
export function insideLink(
  workload: Resource,
  container: Container,
  kind: "file" | "variable",
  name: string,
  extras: LinkExtras = {},
): Link {
  const link = partLink(workload, kind, `${kind} ${name}`, extras);
  return { ...link, id: `${unmarked(link.id)} in ${container.name}` };
}

/** The end of a chain: a file, and the container that suffers from it. */
export function fileLinks(
  { workload, view }: Pick<ContainerEvidence, "workload" | "view">,
  path: string,
  extras: LinkExtras = {},
): Link[] {
  const file = insideLink(workload, view.container, "file", path, { status: "effect", ...extras });
  return [file, containerLink(workload, view.container, { status: "effect" })];
}

export function keyLinks(workload: Resource, { kind, name, key }: KeySource, extras: LinkExtras = {}): Link[] {
  const holder = targetOf(kind, workload.namespace, name);
  return [objectLink(holder), keyLink(holder, key, extras)];
}

/** The key and the volume that a mounted file comes from. `extras` go to the volume. */
export function sourceLinks(
  { workload }: ContainerEvidence,
  file: VolumeFile | undefined,
  extras?: LinkExtras,
): Link[] {
  return file ? [...(file.key ? keyLinks(workload, file.key) : []), volumeLink(workload, file.volume, extras)] : [];
}
