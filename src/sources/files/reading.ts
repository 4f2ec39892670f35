import { isDeepStrictEqual } from "node:util";
import { locate } from "../../languages/yaml/locate.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Notice } from "../../model/finding.ts";
import { stringAt } from "../../model/json.ts";
import { isKind, POD } from "../../model/kinds.ts";
import { unmarked } from "../../model/marks.ts";
import { documentOf, type SourceFile } from "../../model/origin.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { BuildResult, Job } from "../kustomize/builder.ts";
import { documentsOf, type Manifest } from "./documents.ts";
import { SavedLogs } from "./logs.ts";
import { misspeltKind } from "./misspelt-kind.ts";
import { brokenDocuments, incompleteObject, irregularitiesOf, objectNotice, type Standing } from "./notices.ts";
import { isBuiltInGroup, isToolSettings, knownKind, objectOf } from "./objects.ts";
import { surprisesOf } from "./yaml-pitfalls.ts";

export interface FileRules {
  readonly standing: Standing;
  /** Something other than kubectl applies it, so kubectl's surprises do not hold. */
  readonly viaKustomize?: boolean;
  readonly passOver?: ((manifest: Manifest) => boolean) | undefined;
}

/** All that one pass over the paths has found. */
export class Reading {
  readonly objects: Map<string, Resource> = new Map();
  readonly notices: Map<string, Notice> = new Map();
  readonly builds: { readonly job: Job; readonly outcome: BuildResult }[] = [];
  readonly logs: SavedLogs = new SavedLogs();
  /** The folders that were scanned. */
  readonly folders: string[] = [];
  readonly checkouts: string[] = [];
  /** The errors of builds that are no fault, since a script writes the absent file. */
  readonly excused: Set<string> = new Set();
  /** Manifests were left out, so that an object's absence proves nothing. */
  partial = false;
  private readonly files: Set<string> = new Set();

  constructor(readonly namespace: string | undefined) {}

  note(...notices: readonly (Notice | undefined)[]): void {
    for (const notice of notices) {
      if (!notice) continue;
      const { resource, subject, field, location } = notice;
      this.notices.set([location?.file, labelOf(resource), subject, formatPath(field ?? [])].join("\n"), notice);
    }
  }

  /** Whether a notice stands for this error of a build already. */
  hasReported(error: string): boolean {
    const unparsed = /^(.+?)(?::\d+)? does not parse/.exec(error)?.[1];
    const isAboutIt = ({ severity, location, message }: Notice): boolean =>
      severity !== "info" && (unparsed === undefined ? unmarked(message).includes(error) : location?.file === unparsed);
    return this.excused.has(error) || [...this.notices.values()].some(isAboutIt);
  }

  addFile(file: SourceFile, { standing, viaKustomize, passOver }: FileRules): void {
    if (this.files.has(file.path)) return;
    this.files.add(file.path);
    this.logs.addSections(documentsOf(file).logs);
    for (const notice of brokenDocuments(file, standing)) this.note(notice);
    const objects: Resource[] = [];
    for (const [index, manifest] of documentsOf(file).manifests.entries()) {
      const { value, document } = manifest;
      if (isToolSettings(value) || passOver?.(manifest)) continue;
      const object = objectOf(value, { type: "file", document }, file.path, this.namespace);
      if (!object) this.note(incompleteObject(manifest, standing, index));
      else {
        if (!viaKustomize) this.note(...surprisesOf(manifest, object));
        this.note(writtenTwice(this.objects.get(object.id), object), misspeltKind(object));
        objects.push(object);
        this.objects.set(object.id, object);
        if (isKind(object, POD)) this.logs.addPod(object.namespace, object.name, file);
      }
    }
    const isDump = objects.every(({ served }) => served);
    this.note(...irregularitiesOf(file, standing, isDump));
  }

  addBuild(job: Job, outcome: BuildResult): void {
    this.builds.push({ job, outcome });
    for (const object of outcome.objects) {
      this.objects.set(object.id, object);
      this.note(misspeltKind(object));
    }
  }
}

function writtenTwice(earlier: Resource | undefined, later: Resource): Notice | undefined {
  const [first, second] = [earlier && documentOf(earlier.origin), documentOf(later.origin)];
  if (!knownKind(later) && !isBuiltInGroup(later.group)) return undefined;
  if (!first || !second || isDeepStrictEqual(earlier?.body, later.body)) return undefined;
  if (stringAt(later.body, "metadata", "name") === undefined || later.served) return undefined;
  const message = `${labelOf(later)} is also defined at line ${locate(first, []).line}. This one replaces it, and only this one was checked`;
  return objectNotice(later, "warning", "defined twice", message, locate(second, []));
}
