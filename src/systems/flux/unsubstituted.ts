import type { Variables } from "../../languages/envsubst/index.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, itemsAt, listAt, stringLeaves } from "../../model/json.ts";
import { CONFIG_MAP, isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { annotationValue, labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { proposeRemoval, proposeSetting } from "../kit/fixes/proposals.ts";
import type { Reader, World } from "../world.ts";
import { skippedByFlux } from "./ignored-objects.ts";
import { KUSTOMIZATION } from "./kinds.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { isCommand, optsOut, SUBSTITUTE } from "./substitute.ts";
import { POST_BUILD } from "./variables.ts";

/** Fields in which a variable is never a working value. */
const NEVER_LITERAL =
  /^metadata\.name(?:space)?$|^spec\.(?:replicas|rules\[\d+\]\.host|(?:tls\[\d+\]\.hosts|hostnames|dnsNames|externalIPs)\[\d+\]|listeners\[\d+\]\.hostname|loadBalancerIP|storageClassName|secretName|nfs\.server|resources\.requests\.storage)$|^spec\.(?:(?:jobTemplate\.spec\.)?template\.spec\.)?(?:initC|c)ontainers\[\d+\]\.image$/;
/** A value that is nothing but a variable with a default, give or take a prefix and a suffix: no script looks so. */
const DEFAULTED = /^[^\s$]*\$\{\w+:?[=-][^}]*\}\S*$/;

interface Leftover {
  readonly object: Resource;
  readonly path: FieldPath;
  readonly text: string;
  readonly refused: boolean;
}

function leftoversIn(objects: readonly Resource[]): Leftover[] {
  return objects
    .filter((object) => !skippedByFlux(object))
    .flatMap((object) =>
      [...stringLeaves(object.body)]
        .filter(({ text }) => text.includes("$"))
        .map((leaf) => ({ object, ...leaf, refused: NEVER_LITERAL.test(formatPath(leaf.path)) })),
    );
}

function shown({ object, path, text }: Leftover): string {
  const variable = /\$\{?\w+\}?/.exec(text)?.[0] ?? "";
  const isSecret = isKind(object, SECRET) && path[0] !== "metadata";
  return isSecret
    ? "as written"
    : foreign(NEVER_LITERAL.test(formatPath(path)) || DEFAULTED.test(text) ? text : `with ${variable} in it`);
}

/** With no variable at all Flux substitutes nothing, not even a default. */
export function reportUnsubstituted(kustomization: Resource, objects: readonly Resource[], world: World): void {
  const meansTo = at(kustomization.body, ...POST_BUILD) !== undefined;
  const left = leftoversIn(objects).filter(({ text }) => hasPlaceholder(text));
  const plain = left.filter(({ object, path }) => !optsOut(object) && !isCommand(path));
  const setters = new Map(plain.map((leftover) => [leftover, setterOf(leftover, world)]));
  const first =
    left.find(({ refused }) => refused) ??
    plain.find((leftover) => setters.get(leftover) || (meansTo && DEFAULTED.test(leftover.text)));
  if (!first) return;
  const { object, path, text, refused } = first;
  const always: Proposal = {
    title: "Have the defaults filled in, with substituteStrategy: Always",
    edits: [{ op: "set", resource: kustomization, path: [...POST_BUILD, "substituteStrategy"], value: "Always" }],
    caveat: "It needs Flux 2.9. Before that, set any one variable under spec.postBuild.substitute.",
  };
  const setter = setters.get(first);
  world.report({
    code: "template-eval",
    severity: refused ? "error" : "warning",
    field: POST_BUILD,
    subject: "no variables",
    title: "it sets no variables",
    message: `${labelOf(kustomization)} sets no variables, so Flux substitutes nothing, not even a default: ${formatPath(path)} of ${labelOf(object)} stays ${shown(first)}${refused ? ", which is no valid value there" : ""}`,
    chain: [
      objectLink(kustomization, { status: "broken", detail: "sets no variables", field: POST_BUILD }),
      objectLink(object, { status: "effect", field: path }),
    ],
    fixes: [
      ...(setter ? readLike(setter, kustomization) : []),
      ...(DEFAULTED.test(text) ? [always] : []),
      { title: "Set the variable under spec.postBuild.substitute" },
    ],
  });
}

/** Where Flux does substitute, it still passes over an object that opts out, and over `$NAME` without braces. */
export function reportPassedOver(
  kustomization: Resource,
  objects: readonly Resource[],
  { values }: Variables,
  world: World,
): void {
  for (const leftover of leftoversIn(objects).filter(({ refused }) => refused)) {
    const { object: resource, path, text } = leftover;
    const bare = /(?<!\$)\$(\w+)/.exec(text);
    const isOptedOut = optsOut(resource) && hasPlaceholder(text);
    if (!isOptedOut && !bare) continue;
    const mark = ["metadata", annotationValue(resource, SUBSTITUTE) ? "annotations" : "labels", SUBSTITUTE];
    const span = bare && values.has(bare[1] ?? "") && { start: bare.index, end: bare.index + bare[0].length };
    const braced = `\${${bare?.[1]}}`;
    const fix: Proposal = isOptedOut
      ? proposeRemoval("Let Flux substitute in it", resource, mark)
      : { title: `Write ${braced}`, edits: span ? [{ op: "splice", resource, path, span, text: braced }] : [] };
    const why = isOptedOut ? `it is marked ${SUBSTITUTE}: disabled` : "Flux substitutes only variables in braces";
    world.report({
      code: "template-eval",
      resource,
      field: path,
      subject: "not substituted",
      title: "Flux does not substitute a variable",
      message: `${formatPath(path)} of ${labelOf(resource)} stays ${shown(leftover)} when ${labelOf(kustomization)} applies it, since ${why}`,
      fixes: [fix],
    });
  }
}

/**
 * Another Kustomization that takes this variable from a ConfigMap or Secret, which shows that it is meant for Flux.
 * A script, or a program that is given the variable, expands it for itself.
 */
function setterOf({ object, text }: Leftover, outer: Reader): Resource | undefined {
  const name = /(?<!\$)\$\{(\w+)/.exec(text)?.[1];
  if (name === undefined || text.trim().includes("\n") || JSON.stringify(object.body).includes(`"${name}"`))
    return undefined;
  const setters = outer.memo("flux shared variables", (reader) => {
    const byName = new Map<string, Resource>();
    for (const other of reader.select(KUSTOMIZATION).items)
      for (const { item } of itemsAt(other.body, ...POST_BUILD, "substituteFrom")) {
        const target = targetOf(item.kind === "Secret" ? SECRET : CONFIG_MAP, other.namespace, String(item.name));
        for (const key of found(reader.holder(target))?.keys.keys() ?? []) byName.set(key, other);
      }
    return byName;
  });
  return setters.get(name);
}

function readLike(setter: Resource, resource: Resource): Proposal[] {
  const path = [...POST_BUILD, "substituteFrom"];
  if (setter.namespace !== resource.namespace || at(resource.body, ...path)) return [];
  return [
    proposeSetting(`Read the variables that ${labelOf(setter)} reads`, resource, path, listAt(setter.body, ...path)),
  ];
}
