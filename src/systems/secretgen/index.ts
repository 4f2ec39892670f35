import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  DEPLOYMENT,
  isKind,
  ROLE,
  ROLE_BINDING,
  SECRET,
} from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { PRODUCERS, SECRET_EXPORT, SECRET_IMPORT, SECRET_TEMPLATE, SECRETGEN_KINDS } from "../kit/kinds/secretgen.ts";
import type { Provision, System } from "../system.ts";
import type { World } from "../world.ts";
import { checkGenerator } from "./check-generator.ts";
import { checkTemplate } from "./check-template.ts";
import { followCulprit } from "./controller-crash.ts";
import { generatorOf, provideGenerated } from "./generators.ts";
import { checkExport, checkImport, checkPlaceholder, explainUnimported, provideImported } from "./sharing.ts";
import { checkStatus } from "./status.ts";
import { literalSecrets, provideTemplated } from "./templated-secret.ts";

function checkOwnKind(object: Resource, world: World): void {
  const generator = generatorOf(object);
  if (generator) checkGenerator(object, generator, world);
  else if (isKind(object, SECRET_TEMPLATE)) checkTemplate(object, world);
  else if (isKind(object, SECRET_EXPORT)) checkExport(object, world);
  else checkImport(object, world);
  checkStatus(object, world);
}

export const secretgen: System = {
  name: "Carvel secretgen",
  versions: "v0.9.0 to v0.17.0",
  kinds: [...SECRETGEN_KINDS, SECRET, DEPLOYMENT],
  producers: PRODUCERS,
  reads: [ROLE, ROLE_BINDING, CLUSTER_ROLE, CLUSTER_ROLE_BINDING],

  provides(object): Provision[] {
    const generator = generatorOf(object);
    if (generator) return [provideGenerated(object, generator)];
    if (isKind(object, SECRET_TEMPLATE)) return [provideTemplated(object)];
    return isKind(object, SECRET_IMPORT) ? [provideImported(object)] : [];
  },

  describe(object, world): void {
    if (isKind(object, SECRET)) checkPlaceholder(object, world);
    else if (isKind(object, DEPLOYMENT)) followCulprit(object, world);
    else checkOwnKind(object, world);
  },

  onMiss: explainUnimported,
  secrets: (object) => (isKind(object, SECRET_TEMPLATE) ? literalSecrets(object) : []),
};
