import { holdsAnchor } from "../../../containers/anchors.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { objectLink } from "../../../model/graph.ts";
import { at, stringAt } from "../../../model/json.ts";
import { SERVICE } from "../../../model/kinds.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import { containerLink, insideLink } from "../links.ts";
import { type Grounding, type LastError, logSays } from "./grounding.ts";
import { portsOf } from "./services.ts";

/** The kubelet sets `REDIS_PORT=tcp://10.96.0.7:6379` for a Service named redis, and a program takes it for its own setting. */
export function groundServiceLink(error: LastError): Grounding | undefined {
  const { workload, spec, view, reader } = error;
  const line = error.lines.find(({ text }) => /tcp:\/\/[\d[]|\w_PORT\b/.test(text));
  if (!line || at(spec.body, "enableServiceLinks") === false || /refused|timed? ?out|unreachable/i.test(line.text))
    return undefined;
  for (const service of reader.select(SERVICE, { namespace: workload.namespace }).items) {
    const name = `${service.name.toUpperCase().replaceAll("-", "_")}_PORT`;
    const address = stringAt(service.body, "spec", "clusterIP");
    const value = `tcp://${address}:${portsOf(service)[0]}`;
    if (!address || address === "None" || view.environment.variables.has(name)) continue;
    const isRejected = holdsAnchor(line.text, name) && /invalid|pars|integer|number|convert/i.test(line.text);
    if (!holdsAnchor(line.text, value) && !isRejected) continue;
    const field = [...spec.field, "enableServiceLinks"];
    const fault: Fault = {
      code: "field-invalid",
      field: view.container.field,
      subject: `variable ${name}`,
      title: `Service ${service.name} sets ${name}`,
      message: `Because Service ${service.name} exists, the kubelet sets ${name} to ${value}, and ${containerLabel(view.container)} takes that for a setting of its own. ${logSays(error, line)}`,
      chain: [
        objectLink(service),
        insideLink(workload, view.container, "variable", name, { status: "broken", detail: `is ${value}` }),
        containerLink(workload, view.container, { status: "effect" }),
      ],
      fixes: [
        proposeSetting("Set enableServiceLinks to false", workload, field, false, {
          caveat: "The pod then finds Services by DNS only",
        }),
      ],
    };
    return { fault, line };
  }
  return undefined;
}
