import { fileRows } from "../../../containers/file-rows.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { type ContainerView, type PodView, volumeFileOf } from "../../../containers/pod-view.ts";
import { readsOf } from "../../../containers/reads.ts";
import { templatesOf } from "../../../containers/templates.ts";
import { variableRows } from "../../../containers/variable-rows.ts";
import type { FilesPanel } from "../../../model/finding.ts";
import type { Link } from "../../../model/graph.ts";
import type { Resource } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import { containerLink, insideLink, volumeLink } from "../links.ts";
import { readerLinks, scriptField, templateField } from "./script-sources.ts";

// What the user may look at, healthy or not. None of it is computed until then.

export function filesPanel(pod: PodView, view: ContainerView, wanted: readonly string[] = []): FilesPanel {
  return {
    type: "files",
    title: containerLabel(view.container),
    rows: () => fileRows(pod, view, wanted),
    variables: () => variableRows(view),
  };
}

export function templateFields(workload: Resource, pod: PodView): TemplateField[] {
  return pod.containers.flatMap((view) => {
    const scripts = new Map(view.run?.scripts.map((script) => [script.source, script]));
    return [
      ...[...scripts.values()].flatMap((script) => scriptField({ workload, pod }, view, script) ?? []),
      ...templatesOf(view).flatMap((template) => templateField({ workload, pod }, view, template) ?? []),
    ];
  });
}

/** Volume → container, and on through the init container that copies a file to the line that reads it. */
export function filePaths(workload: Resource, pod: PodView): Link[][] {
  return pod.containers.flatMap((view) => {
    const { container, files } = view;
    const end = containerLink(workload, container);
    const mounted = pod.spec.volumes.filter(({ name }) => container.mounts.some(({ volume }) => volume === name));
    const read = readsOf(view, templatesOf(view)).flatMap((each) => {
      const found = each.files.resolve(each.path);
      if (found.state !== "present" || found.node.type !== "file" || each.by === "script") return [];
      const { source, writes } = found.node.origin;
      const origin = volumeFileOf(pod, source)?.volume;
      const copiers = pod.spec.containers.filter(
        (other) => other !== container && writes.some(({ by }) => by === other.name),
      );
      const shared = mounted.find(({ name }) => name === files.mountOf(each.path)?.volume && name !== origin?.name);
      return [
        [
          ...(origin ? [volumeLink(workload, origin)] : []),
          ...copiers.map((copier) => containerLink(workload, copier)),
          ...(shared ? [volumeLink(workload, shared)] : []),
          insideLink(workload, container, "file", each.path),
          ...readerLinks({ workload, pod }, each).map((link): Link => ({ ...link, status: "ok" })),
          end,
        ],
      ];
    });
    return [...mounted.map((volume) => [volumeLink(workload, volume), end]), ...read];
  });
}
