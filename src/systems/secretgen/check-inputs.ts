import { objectLink } from "../../model/graph.ts";
import { stringAt } from "../../model/json.ts";
import { isKind, SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { pluralOf } from "../kit/kinds/define-kind.ts";
import { accessOf, proposeGrant, requestToGet } from "../kit/rbac/access.ts";
import type { Fault, World } from "../world.ts";
import { declareValue } from "./check-value.ts";
import type { Input, Inputs } from "./inputs.ts";
import { failureOf, hasSucceeded, provenMissing } from "./status.ts";

const ACCOUNT_FIELD = ["spec", "serviceAccountName"];

export function checkInputs(template: Resource, inputs: Inputs, world: World): void {
  const accountName = stringAt(template.body, ...ACCOUNT_FIELD);
  const account = accountName ? targetOf(SERVICE_ACCOUNT, template.namespace, accountName) : undefined;
  const accountState = account
    ? world.need({ target: account, at: { field: ACCOUNT_FIELD }, provenMissing: provenMissing(template, account) })
        .state
    : "present";
  if (!account) checkOnlySecrets(inputs, world);

  for (const [index, input] of inputs.list.entries()) {
    const field = [...input.path, "ref", "name"];
    const { target, scope } = input;
    if (scope) {
      const earlier = { list: inputs.list.slice(0, index), root: scope };
      const later = inputs.list.slice(index).map(({ name }) => name);
      declareValue(world, { field, text: input.nameText, inputs: earlier, later });
    }
    if (!target) {
      checkUnusableName(input, world);
      continue;
    }
    const elsewhere = stringAt(template.body, ...input.path, "ref", "namespace");
    const { state } = world.need({
      target,
      at: scope ? { field, spell: () => undefined } : { field },
      provenMissing: provenMissing(template, target),
      note: elsewhere && "There is no ref.namespace: an input is always read from the template's own namespace",
    });
    if (account && accountState !== "absent" && state !== "absent")
      checkRights(template, account, input, target, world);
  }
}

function checkOnlySecrets({ list }: Inputs, world: World): void {
  const other = list.find(({ kind }) => kind.kind !== "" && !isKind(kind, SECRET));
  if (!other) return;
  world.report({
    code: "access-denied",
    field: [...other.path, "ref", "kind"],
    subject: "serviceAccountName",
    title: `a ${other.kind.kind} input needs a service account`,
    message: `Input ${other.name} is a ${other.kind.kind}, and without spec.serviceAccountName a SecretTemplate may read only Secrets`,
    fixes: [
      {
        title: "Set spec.serviceAccountName to an account that may get every input",
        status: "needs-value",
        caveat: "The Secrets among the inputs are then read as that account too.",
      },
    ],
  });
}

function checkUnusableName({ name, path, kind, nameValue, nameFromSecret }: Input, world: World): void {
  if (!nameValue) return;
  if (nameValue.state !== "known" && !nameFromSecret) {
    world.unverified("an input's name is known only at run time", { field: [...path, "ref", "name"] });
    return;
  }
  const report = (fault: Pick<Fault, "code" | "title" | "message">): void =>
    void world.report({ ...fault, field: [...path, "ref", "name"], subject: name });
  if (nameValue.state !== "known") {
    report({
      code: "template-output",
      title: "an input's name stays base64",
      message: `The name of input ${name} comes from a Secret's data, which is never decoded, so the controller looks for a ${kind.kind} named by the base64 text`,
    });
  } else if (nameValue.text.includes("/")) {
    report({
      code: "field-invalid",
      title: "an input's name holds a /",
      message: `Input ${name} names ${foreign(nameValue.text)}, but inputs are always read from the template's own namespace; bring a Secret there with a SecretExport and a SecretImport`,
    });
  } else {
    report({
      code: "field-invalid",
      title: "an input names no object",
      message: `Input ${name} needs both ref.kind and ref.name`,
    });
  }
}

function checkRights(template: Resource, account: Target, input: Input, target: Target, world: World): void {
  // Another authorizer than RBAC may have let it in.
  if (hasSucceeded(template)) return;
  const access = accessOf(account, requestToGet(target), world);
  const refused = failureOf(template)?.includes(`"${target.name}" is forbidden`);
  if (access === "allowed") return;
  if (access !== "denied" && !refused) {
    world.unverified(`its service account's rights cannot be told: ${access.unknown}`, { field: ACCOUNT_FIELD });
    return;
  }
  world.report({
    code: "access-denied",
    field: [...input.path, "ref", "name"],
    subject: `${target.kind} ${target.name}`,
    title: `its account may not get ${pluralOf(target)}`,
    message: `${labelOf(account)} has no right to get ${labelOf(target)}, and every input is read as that account`,
    chain: [
      objectLink(account, { status: "broken", detail: `may not get ${pluralOf(target)} ${target.name}` }),
      objectLink(template, { status: "effect", detail: `cannot read input ${input.name}` }),
    ],
    fixes: [proposeGrant(account, requestToGet(target), world)],
  });
}
