import { Snapshot } from "../../model/snapshot.ts";
import type { Source } from "../source.ts";
import { addArgocdIncident } from "./argocd.ts";
import { addCrashIncident } from "./crash.ts";
import { addGitlabIncident } from "./gitlab.ts";
import { addHelmIncident } from "./helm.ts";
import { addKustomizeIncident } from "./kustomize.ts";
import { addSecretgenIncident } from "./secretgen.ts";
import { addSveltosIncident } from "./sveltos.ts";

const INCIDENTS = [
  addSecretgenIncident,
  addGitlabIncident,
  addArgocdIncident,
  addSveltosIncident,
  addKustomizeIncident,
  addCrashIncident,
  addHelmIncident,
];

/** A small broken cluster. Its commands name a context that nobody has, so a pasted one touches no real cluster. */
export function openDemo(): Source {
  const snapshot = new Snapshot("complete", ["--context", "kt-demo"]);
  for (const addIncident of INCIDENTS) addIncident(snapshot);
  return { label: "demo", snapshot, load: async (scope) => scope, fetch: async () => {} };
}
