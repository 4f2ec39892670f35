import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { stringAt } from "../../model/json.ts";
import { WORKLOAD_KINDS } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import type { Provenance } from "../../model/object-source.ts";
import { labelValue, qualifiedName, type Resource, targetOf, toResource } from "../../model/resource.ts";
import { withProvenance } from "../kit/helm/live-field.ts";
import { payloadOf, type ReleaseRevision, releaseRevisionsOf, type StoredRelease } from "../kit/helm/stored-release.ts";
import { ReleaseTrace } from "../kit/helm/trace-release.ts";
import type { Fault, World } from "../world.ts";
import { helmCommand } from "./commands.ts";

/** Three times Helm's default `--timeout`. */
const STUCK_AFTER = 15 * 60_000;
const LONGEST_REASON = 600;
const REFUSED_FIELD = /\b([A-Z]\w+)(?:\.[\w.]+)? "([^"]+)" is invalid: \[?([\w.[\]]+):/;
const TIMED_OUT = /timed out|deadline exceeded|not ready/;

/** Reports a release whose newest revision has failed, or has been under way for too long. */
export function describeRevision(revision: ReleaseRevision, world: World): void {
  const { secret, name, number, status } = revision;
  if (!/^(?:failed|pending-|uninstalling)/.test(status)) return;
  const revisions = releaseRevisionsOf(name, secret.namespace, world);
  if (revisions.some((other) => other.number > number)) return;
  const since = changedAt(secret);
  if (status !== "failed" && since && !world.isOlderThan(since, STUCK_AFTER)) {
    world.unverified("Helm was at work on its release a moment ago; look again if that does not end");
    return;
  }

  const deployed = revisions.find((other) => other.status === "deployed");
  const release = `The Helm release ${qualifiedName({ name, namespace: secret.namespace })}`;
  const common = {
    code: "not-ready",
    subject: "release",
    chain: [objectLink(secret, { status: "broken", detail: `revision ${number} is ${foreign(status)}` })],
    since,
    observed: true,
  } as const;
  const undo = undoFix(revision, deployed, world);
  if (status !== "failed") {
    world.report({
      ...common,
      title: `release ${name} is stuck`,
      message: `${release} is stuck in ${foreign(status)} at revision ${number}, so Helm refuses every upgrade. A helm command was probably cut off`,
      fixes: [{ ...undo, caveat: "Make sure first that no helm command is still running" }],
    });
    return;
  }
  const stored = payloadOf(revision, world);
  const reason = typeof stored === "string" ? `Its reason was not read: ${stored}` : reasonOf(stored);
  const fault: Fault = {
    ...common,
    title: `release ${name} failed`,
    message: `${release} failed at revision ${number}${deployed ? `; ${deployed.number} was the last to succeed` : ""}. ${reason}`,
    fixes: [undo],
  };
  if (typeof stored === "string") world.report(fault);
  else {
    const provenance = refusedValue(revision, stored, world);
    const causes = TIMED_OUT.test(stored.description) ? workloadsOf(stored, world).map((on) => ({ on })) : [];
    world.report({ ...fault, causes, ...(provenance && withProvenance(fault, secret, provenance)) });
  }
}

function changedAt(secret: Resource): string | undefined {
  const seconds = Number(labelValue(secret, "modifiedAt") ?? labelValue(secret, "createdAt"));
  return seconds > 0 && seconds < 1e11
    ? new Date(seconds * 1000).toISOString()
    : stringAt(secret.body, "metadata", "creationTimestamp");
}

/** A refusal may quote the whole object that was sent. */
function reasonOf({ description }: StoredRelease): string {
  const text = description.replace(/(Invalid value: )"?(?:\{|map\[|[\w.]+\{).*(?=: [^:]*$)/s, "$1…");
  const short = text.length > LONGEST_REASON ? `${text.slice(0, LONGEST_REASON).replace(/\S*$/, "")}…` : text;
  return `Helm says: ${foreign(short)}`;
}

function undoFix(
  { name, secret, status }: ReleaseRevision,
  deployed: ReleaseRevision | undefined,
  world: World,
): Proposal {
  const command = (...words: string[]): string => helmCommand(words, secret.namespace, world);
  if (deployed && status !== "uninstalling")
    return {
      title: `Go back to revision ${deployed.number}`,
      command: command("rollback", name, `${deployed.number}`),
    };
  if (status === "failed") return { title: "Mend the cause, and run helm upgrade again" };
  if (status === "pending-upgrade" || status === "pending-rollback")
    return { title: "Go back to the revision before", command: command("rollback", name) };
  return { title: "Remove the release with all of its objects", command: command("uninstall", name) };
}

/** Where the field came from that the API server refused. */
function refusedValue(revision: ReleaseRevision, stored: StoredRelease, world: World): Partial<Provenance> | undefined {
  const [, kind, name, path = ""] = REFUSED_FIELD.exec(stored.description) ?? [];
  if (!kind || !name) return undefined;
  const field: FieldPath = path.split(/[.[\]]+/).flatMap((step) => (/^\d+$/.test(step) ? Number(step) : step || []));
  const trace = new ReleaseTrace(revision, stored, { group: "", kind, name }, world);
  const object = toResource(trace.body, { type: "memory" });
  return object && trace.provenanceOf(object, { field });
}

function workloadsOf(stored: StoredRelease, world: World): Resource[] {
  return WORKLOAD_KINDS.flatMap((kind) =>
    stored.objectsOf(kind.kind).flatMap(({ body }) => {
      const [name = "", namespace] = ["name", "namespace"].map((key) => stringAt(body, "metadata", key));
      return found(world.get(targetOf(kind, namespace || stored.namespace, name))) ?? [];
    }),
  );
}
