import type { Diagnosis, Scope } from "../model/diagnosis.ts";
import { choicesOf } from "../model/focus.ts";
import { type Graph, type Link, objectIdOf } from "../model/graph.ts";
import { outerEdges } from "../model/graph-neighbourhood.ts";
import { keyNameOf } from "../model/graph-readers.ts";
import type { KindCatalogue } from "../model/kind-catalogue.ts";
import { kindKey } from "../model/kinds.ts";
import { splitKey } from "../model/resource.ts";
import { choiceAdvice } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import { graphReport } from "../reports/graph-json.ts";
import { graphAsMermaid } from "../reports/graph-mermaid.ts";
import { graphAsText } from "../reports/graph-text.ts";
import { requireObjects } from "../sources/require-objects.ts";
import { diagnoseOnce } from "./diagnose-once.ts";
import { doctorOptions } from "./doctor-options.ts";
import { EXIT } from "./exit-codes.ts";
import type { Flags } from "./flags.ts";
import { openSource } from "./open-source.ts";
import { printJson, usesColour } from "./output.ts";

export type GraphFlags = Omit<Flags, "output"> & {
  readonly output?: "text" | "json" | "mermaid";
  readonly key?: string;
};

/** Returns the exit code. */
export async function runGraph(named: readonly string[], { output, key, ...flags }: GraphFlags): Promise<number> {
  const options = { ...doctorOptions(named, flags), findsReaders: true };
  let objects: Link[] = [];
  const diagnosis = await diagnoseOnce(await openSource(flags), options, (found, scope, source) => {
    objects = objectsAskedFor(found, scope, source.snapshot.kinds);
    if (objects.length === 0) requireObjects(found, scope, source);
  });
  const graph = diagnosis.graph();
  const centres = key === undefined ? objects : keysNamed(key, objects, diagnosis);
  const report = graphReport(graph, centres, diagnosis.gate);
  if (output === "json") printJson(report);
  else process.stdout.write(output === "mermaid" ? graphAsMermaid(report) : graphAsText(report, usesColour()));
  return EXIT.clean;
}

/** A Secret that is missing, or that a producer will write, is no object that was read. It has readers all the same. */
function objectsAskedFor({ graph, focused }: Diagnosis, scope: Scope, kinds: KindCatalogue): Link[] {
  const { namespace } = scope;
  const choices = choicesOf(scope);
  const isAskedFor = (id: string): boolean => {
    const { kind, namespace: itsNamespace, name } = splitKey(id);
    if (namespace !== undefined && itsNamespace !== namespace) return false;
    return (
      choices.length === 0 ||
      choices.some(
        (choice) => name === choice.name && kinds.named(choice.kind ?? "").some((each) => kindKey(each) === kind),
      )
    );
  };
  const ids = focused.length > 0 ? focused.map(({ key }) => key) : graph().objects().filter(isAskedFor);
  return [...new Set(ids)].flatMap((id) => graph().nodes.get(id) ?? []);
}

/** An object's own keys; for one that has none, the keys that it reads. */
function keysOf(graph: Graph, link: Link): Link[] {
  const id = objectIdOf(link);
  const links = graph.readership(id) ? graph.parts(id) : outerEdges(graph, id, "upstream").map(({ from }) => from);
  return links.filter(({ kind }) => kind === "key");
}

function keysNamed(key: string, objects: readonly Link[], { graph, gate }: Diagnosis): Link[] {
  const keys = objects.flatMap((link) => keysOf(graph(), link));
  const named = keys.filter((link) => keyNameOf(link) === key);
  if (named.length > 0) return named;
  // Whoever takes every key of a Secret that we may not read takes this one too.
  const unreadable = objects.filter(({ id }) =>
    graph()
      .readership(id)
      ?.readings.some((reading) => reading.key === undefined),
  );
  if (unreadable.length > 0) return unreadable;
  const names = [...new Set(keys.map((link) => gate.text(keyNameOf(link))))];
  const advice = choiceAdvice(key, names, "there is", "there are no keys");
  const [only, other] = objects;
  throw new UserError(`found no key ${key}${only && !other ? ` for ${gate.text(only.label)}` : ""}; ${advice}`);
}
