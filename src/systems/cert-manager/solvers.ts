// What an ACME issuer's solvers refer to, besides the credentials of the built-in DNS providers.
import { at, itemsAt, stringAt, stringLeaves } from "../../model/json.ts";
import { SECRET, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { namespaceOf } from "./issuer.ts";

const SOLVERS = ["spec", "acme", "solvers"];
const SECRET_MEMBER = /secret(?:key)?(?:ref)?$/i;

/** A webhook may look in any namespace, so only a Secret that is there and lacks the key is a fault. */
export function checkWebhookSolvers(issuer: Resource, world: World): void {
  for (const solver of itemsAt(issuer.body, ...SOLVERS)) {
    const config = [...solver.path, "dns01", "webhook", "config"];
    for (const { text: name, path } of stringLeaves(at(issuer.body, ...config))) {
      const isSelector = path.at(-1) === "name" && SECRET_MEMBER.test(String(path.at(-2)));
      if (!isSelector && !/secret(?:name|ref)$/i.test(String(path.at(-1)))) continue;
      const field = [...config, ...path];
      const beside = (member: string): string | undefined =>
        isSelector ? stringAt(issuer.body, ...field.slice(0, -1), member) : undefined;
      const target = targetOf(SECRET, beside("namespace") || namespaceOf(issuer, world), name);
      const isPresent = world.holder(target).state === "present";
      const keyAt = { field: [...field.slice(0, -1), "key"] };
      world.need({ target, at: { field }, key: beside("key"), keyAt, optional: !isPresent, severity: "warning" });
      if (!isPresent) world.unverified("a webhook solver may read its Secret in any namespace", { target, field });
    }
  }
}

/** The pod of an HTTP-01 solver runs beside the Certificate. Only a sole solver is sure to be the one that is chosen. */
export function checkSolverPod(certificate: Resource, issuer: Resource, world: World): void {
  const [solver, ...others] = itemsAt(issuer.body, ...SOLVERS);
  if (!solver || others.length > 0) return;
  for (const route of ["ingress", "gatewayHTTPRoute"]) {
    const pod = [...solver.path, "http01", route, "podTemplate", "spec"];
    const logins = itemsAt(issuer.body, ...pod, "imagePullSecrets").map(({ path }) => ({
      kind: SECRET,
      field: [...path, "name"],
    }));
    const references = [{ kind: SERVICE_ACCOUNT, field: [...pod, "serviceAccountName"] }, ...logins];
    for (const { kind, field } of references) {
      const name = stringAt(issuer.body, ...field);
      if (!name) continue;
      world.need({
        target: targetOf(kind, certificate.namespace, name),
        at: { field },
        writtenIn: issuer,
        severity: "warning",
        note: `The pod that solves a challenge for ${labelOf(certificate)} runs in that Certificate's namespace`,
      });
    }
  }
}
