import { formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, stringLeaves } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { isCommand, optsOut } from "./substitute.ts";
import { POST_BUILD } from "./variables.ts";

/** Fields in which `${…}` is never a working value. */
const NEVER_LITERAL =
  /^metadata\.name(?:space)?$|^spec\.(?:replicas|rules\[\d+\]\.host|(?:tls\[\d+\]\.hosts|hostnames|dnsNames)\[\d+\])$|^spec\.(?:(?:jobTemplate\.spec\.)?template\.spec\.)?(?:initC|c)ontainers\[\d+\]\.image$/;
/** A value that is nothing but a variable with a default, give or take a prefix and a suffix: no script looks so. */
const DEFAULTED = /^[^\s$]*\$\{\w+:?[=-][^}]*\}\S*$/;

/** With no variable at all Flux substitutes nothing, not even a default. */
export function reportUnsubstituted(kustomization: Resource, objects: readonly Resource[], world: World): void {
  const meansTo = at(kustomization.body, ...POST_BUILD) !== undefined;
  const left = objects.flatMap((object) =>
    [...stringLeaves(object.body)]
      .filter(({ text }) => hasPlaceholder(text))
      .map((leaf) => ({ object, ...leaf, refused: NEVER_LITERAL.test(formatPath(leaf.path)) })),
  );
  const first =
    left.find(({ refused }) => refused) ??
    left.find(({ object, path, text }) => meansTo && !optsOut(object) && !isCommand(path) && DEFAULTED.test(text));
  if (!first) return;
  const { object, path, text, refused } = first;
  const shown = isKind(object, SECRET) && path[0] !== "metadata" ? "as written" : foreign(text);
  const always: Proposal = {
    title: "Have the defaults filled in, with substituteStrategy: Always",
    edits: [{ op: "set", resource: kustomization, path: [...POST_BUILD, "substituteStrategy"], value: "Always" }],
    caveat: "It needs Flux 2.9. Before that, set any one variable under spec.postBuild.substitute.",
  };
  world.report({
    code: "template-eval",
    severity: refused ? "error" : "warning",
    field: POST_BUILD,
    subject: "no variables",
    title: "it sets no variables",
    message: `${labelOf(kustomization)} sets no variables, so Flux substitutes nothing, not even a default: ${formatPath(path)} of ${labelOf(object)} stays ${shown}${refused ? ", which is no valid value there" : ""}`,
    chain: [
      objectLink(kustomization, { status: "broken", detail: "sets no variables", field: POST_BUILD }),
      objectLink(object, { status: "effect", field: path }),
    ],
    fixes: [...(DEFAULTED.test(text) ? [always] : []), { title: "Set the variable under spec.postBuild.substitute" }],
  });
}
