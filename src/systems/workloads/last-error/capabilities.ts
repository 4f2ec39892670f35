import { processUserOf } from "../../../containers/permissions.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { stringsAt } from "../../../model/json.ts";
import { listed } from "../../../model/wording.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import { admittedContext } from "../evidence.ts";
import { containerLink } from "../links.ts";
import { type Grounding, type LastError, logSays } from "./grounding.ts";

const REFUSED = /operation not permitted|EPERM|permission denied|EACCES/i;

/** What Linux asks of root for each call. A server that gives its files to a user goes on to become that user. */
const CALLS: readonly (readonly [call: RegExp, capabilities: readonly string[]])[] = [
  [/chown|changing ownership/i, ["CHOWN", "SETGID", "SETUID"]],
  [
    /set(?:e|re|res)?[ug]id|(?:set|init)groups|(?:switch|chang)\w* (?:to )?(?:user|group)|failed switching/i,
    ["SETGID", "SETUID"],
  ],
  [/chmod|changing permissions/i, ["FOWNER"]],
  [/chroot/i, ["SYS_CHROOT"]],
  [/\b(?:bind|listen)/i, ["NET_BIND_SERVICE"]],
];

/** The kernel refuses a call, and the container has dropped the capability that the call needs. */
export function groundCapability(error: LastError): Grounding | undefined {
  const { workload, spec, view, family } = error;
  const { container } = view;
  const line = error.lines.find(({ text }) => REFUSED.test(text));
  const needed = line && CALLS.find(([call]) => call.test(line.text))?.[1];
  // Any other user has no capabilities, whatever the container keeps.
  if (!line || !needed || processUserOf(spec, container, admittedContext(family)).user) return undefined;
  const field = [...container.field, "securityContext", "capabilities"];
  const [dropped, added] = [stringsAt(workload.body, ...field, "drop"), stringsAt(workload.body, ...field, "add")];
  const lacking = needed.filter(
    (name) => dropped.some((each) => /^all$/i.test(each) || each === name) && !added.includes(name),
  );
  const [first] = lacking;
  if (!first || first !== needed[0]) return undefined;
  const drop = [...field, "drop"];
  const fault: Fault = {
    code: "field-invalid",
    field: drop,
    subject: "capabilities",
    title: `the capability ${first} is dropped`,
    message: `capabilities.drop takes ${first} from ${containerLabel(container)}, and a call that needs it is refused. ${logSays(error, line)}`,
    chain: [containerLink(workload, container, { status: "broken", detail: `lacks ${first}`, field: drop })],
    fixes: [
      proposeSetting(`Add ${listed(lacking)} back`, workload, [...field, "add"], [...added, ...lacking], {
        caveat: "This helps only if the image runs as root, and a Pod Security level may forbid it",
      }),
    ],
  };
  return { fault, line };
}
