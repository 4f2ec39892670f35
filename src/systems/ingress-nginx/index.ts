import { DAEMON_SET, DEPLOYMENT, INGRESS, isKind, SERVICE } from "../../model/kinds.ts";
import type { System } from "../system.ts";
import { checkAuthType } from "./auth-type.ts";
import { checkBackends } from "./backends.ts";
import { checkTls } from "./certificates.ts";
import { checkClassName, classOf, INGRESS_CLASS } from "./controller.ts";
import { checkAnnotations } from "./references.ts";
import { checkSettings } from "./settings.ts";

export const ingressNginx: System = {
  name: "Ingress and ingress-nginx",
  versions: "ingress-nginx up to v1.15.1",
  kinds: [INGRESS, DEPLOYMENT, DAEMON_SET],
  reads: [INGRESS_CLASS, SERVICE],

  describe(object, world): void {
    if (!isKind(object, INGRESS)) {
      checkSettings(object, world);
      return;
    }
    checkClassName(object, world);
    const ingressClass = classOf(object, world);
    if (ingressClass.isNginx) {
      checkAnnotations(object, ingressClass, world);
      const fault = checkAuthType(object, ingressClass, world);
      if (fault) world.report(fault);
    }
    checkTls(object, ingressClass, world);
    checkBackends(object, world);
  },
};
