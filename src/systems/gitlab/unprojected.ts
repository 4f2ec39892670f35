import type { Volume } from "../../containers/pod-spec.ts";
import { viewPod } from "../../containers/pod-view.ts";
import { readsOf } from "../../containers/reads.ts";
import { templatesOf } from "../../containers/templates.ts";
import { explainGap } from "../../containers/why-missing.ts";
import { distinctBy } from "../../model/collections.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { keyLink, objectLink } from "../../model/graph.ts";
import { DEPLOYMENT, SECRET } from "../../model/kinds.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { counted, listed } from "../../model/wording.ts";
import { type Controller, findControllers } from "../kit/controllers/find-controllers.ts";
import { addSource } from "../kit/pods/projected-volume.ts";
import { holderFinder, podSpecOf } from "../kit/pods/workload.ts";
import type { World } from "../world.ts";
import { VALUES, type ValueReference } from "./values.ts";

/** A workload reads a file that one of its projected volumes should have given it. */
interface UnprojectedFile {
  readonly workload: Resource;
  readonly volume: Volume;
  /** Inside the volume. */
  readonly file: string;
  /** As the container reads it. */
  readonly path: string;
}

/** Reports each value whose Secret never reaches the workloads that read it, as the cause of their missing file. */
export function checkProjection(
  gitlab: Resource,
  references: readonly ValueReference[],
  workloads: readonly Resource[],
  world: World,
): void {
  const unprojected = references.some(({ file }) => file)
    ? workloads.flatMap((workload) => unprojectedFiles(workload, world))
    : [];
  for (const { field, secret, key, file, purpose } of references) {
    const own = unprojected.filter((each) => each.file === file);
    const volumes = distinctBy(own, ({ workload, volume }) => `${workload.id} ${volume.name}`);
    if (!own[0] || !file || !key) continue;
    const operator = findControllers(world, { image: /(?:^|\/)gitlab-operator$/, kinds: [DEPLOYMENT] }).items[0];
    const isOld = operator !== undefined && /^0\.\d\./.test(operator.version ?? "");
    const target = targetOf(SECRET, gitlab.namespace, secret);
    const edits = volumes.flatMap(
      ({ workload, volume }) => addSource(workload, volume, { kind: SECRET, name: secret, key }, file) ?? [],
    );
    const stopgap: Proposal = {
      title: `Add the Secret to ${counted(edits.length, "projected volume")}`,
      edits,
      caveat: `A stopgap: the operator ${isOld ? "will drop the next new source too" : "may undo it"}`,
    };
    const why = isOld
      ? `Operator ${operator.version} never lengthens a list when it updates an object, so it dropped the new source`
      : "The operator has updated their templates and not their volumes";
    world.report({
      code: isOld ? "controller-bug" : "mount-missing",
      field,
      subject: file,
      title: `${purpose} is never mounted`,
      message: `${own[0].path} is not there: key ${key} of ${labelOf(target)} is in no projected volume of ${listed(volumes.map(({ workload }) => workload.name))}. ${why}.`,
      chain: [
        objectLink(gitlab, {
          status: "broken",
          field,
          detail: `${isOld ? `operator ${operator.version} drops` : "its operator has not applied"} ${formatPath(field.slice(VALUES.length))}`,
        }),
        objectLink(target),
        keyLink(target, key),
      ],
      fixes: [stopgap, lastingFix(isOld ? operator : undefined)],
      explains: own.map(({ workload, path }) => ({ on: workload, codes: ["mount-missing"], subject: path })),
    });
  }
}

function lastingFix(old: Controller | undefined): Proposal {
  if (old) {
    const caveat =
      "The lasting fix: later versions patch lists properly. Deleting the workloads also works, since the operator creates them whole";
    return { title: `Upgrade the operator from ${old.version} to 0.10 or later`, status: "advice", caveat };
  }
  const caveat =
    "The lasting fix: its log says why it has not applied the chart. Before 0.10 it drops new sources, and must be upgraded";
  return { title: "Have the operator update the workloads", status: "advice", caveat };
}

function unprojectedFiles(workload: Resource, world: World): UnprojectedFile[] {
  const pod = viewPod(workload.body, podSpecOf(workload), holderFinder(world, workload.namespace));
  return pod.containers.flatMap((view) =>
    readsOf(view, templatesOf(view)).flatMap(({ path, files, isRequired }) => {
      if (!isRequired || files.resolve(path).state !== "absent") return [];
      const gap = explainGap(pod, view, files, path);
      return gap.type === "not-projected" ? [{ workload, volume: gap.volume, file: gap.path, path }] : [];
    }),
  );
}
