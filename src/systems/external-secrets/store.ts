import { isKind } from "../../model/kinds.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { proposeRemoval, proposeSetting } from "../kit/fixes/proposals.ts";
import { SECRET_STORE } from "../kit/kinds/producers.ts";
import type { World } from "../world.ts";
import { type Credential, credentialsOf, demandsNamespace, needOf, providerOf } from "./credentials.ts";
import { reportFailure } from "./status.ts";

export function describeStore(store: Resource, world: World): void {
  for (const credential of credentialsOf(store)) {
    if (isKind(store, SECRET_STORE)) checkLocal(store, credential, world);
    else if (credential.namespace !== undefined) {
      world.need({ ...needOf(credential, credential.namespace), namespaceAt: [...credential.path, "namespace"] });
    } else if (demandsNamespace(store, credential)) reportNoNamespace(store, credential, world);
  }
  reportFailure(store, world);
}

function checkLocal(store: Resource, credential: Credential, world: World): void {
  const { namespace, name, kind } = credential;
  if (namespace === undefined || store.namespace === undefined || namespace === store.namespace) {
    const need = needOf(credential, store.namespace ?? namespace);
    const isElsewhere = world.named(kind, name).length > 0 && world.get(need.target).state !== "present";
    world.need({
      ...need,
      note: isElsewhere ? "A SecretStore reads credentials only from its own namespace." : undefined,
    });
    return;
  }
  const field = [...credential.path, "namespace"];
  world.report({
    code: "field-invalid",
    field,
    subject: name,
    title: "credentials from another namespace",
    message: `${labelOf(store)} names ${kind.kind} ${namespace}/${name}, but a SecretStore may only read its own namespace`,
    fixes: [
      proposeRemoval(`Read ${name} from ${store.namespace}`, store, field),
      { title: `Copy ${name} to ${store.namespace}, or use a ClusterSecretStore` },
    ],
  });
}

function reportNoNamespace(store: Resource, { kind, name, path }: Credential, world: World): void {
  const field = [...path, "namespace"];
  const homes = new Set(world.named(kind, name).flatMap(({ namespace }) => namespace ?? []));
  const fixes = [...homes].slice(0, 3).map((home) => proposeSetting(`Read ${name} from ${home}`, store, field, home));
  world.report({
    code: "field-invalid",
    field,
    subject: name,
    title: "credentials name no namespace",
    message: `${labelOf(store)} names ${kind.kind} ${name} with no namespace, which ${path.at(-1) === "caProvider" ? "a caProvider" : `the ${providerOf(store)} provider`} must have in a ClusterSecretStore`,
    fixes: fixes.length > 0 ? fixes : [{ title: `Add the namespace that holds ${name}` }],
  });
}
