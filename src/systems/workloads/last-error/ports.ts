import type { ErrorLine } from "../../../containers/last-error.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import { itemsAt } from "../../../model/json.ts";
import type { Fault } from "../../world.ts";
import { containerLink } from "../links.ts";
import { portIn } from "./addresses.ts";
import { givenTo, isProgramSource, placesOf } from "./given-text.ts";
import { faultAt, type Grounding, type LastError, logSays, placeLabel, rejected, rewrite } from "./grounding.ts";

const IN_USE = /address (?:already )?in use|EADDRINUSE/i;
const CANNOT_LISTEN =
  /(?:cannot|can't) assign requested address|EADDRNOTAVAIL|(?:bind|listen).{0,120}(?:permission denied|EACCES)/i;

export function isListenFailure({ text }: ErrorLine): boolean {
  return IN_USE.test(text) || CANNOT_LISTEN.test(text);
}

/** The program cannot listen. The containers of a pod share their ports, so another of them may have this one. */
export function groundListener(error: LastError): Grounding | undefined {
  const { workload, pod, view } = error;
  const line = error.lines.find(isListenFailure);
  if (!line) return undefined;
  const declared = (each: typeof view): number[] =>
    itemsAt(each.container.body, "ports").map(({ item }) => Number(item.containerPort));
  const port =
    portIn(line.text) ??
    Number(/:(\d{2,5})\b(?![:.]\d)/.exec(line.text.replace(/\d\d:\d\d:\d\d/, ""))?.[1] ?? only(declared(view)));
  const searched = error.given.filter((given) => !isProgramSource(given));
  const address = /\b\d{1,3}(?:\.\d{1,3}){3}\b/.exec(line.text)?.[0] ?? "";
  const place =
    (/assign|NOTAVAIL/.test(line.text) ? only(placesOf(address, searched)) : undefined) ??
    only(placesOf(String(port), searched));
  const others = pod.containers.filter((other) => other !== view && other.container.role !== "init");
  const rival =
    others.find(
      (other) =>
        declared(other).includes(port) || placesOf(String(port), givenTo({ ...error, view: other })).length > 0,
    ) ?? only(others);
  if (!IN_USE.test(line.text) || !rival) return place && rejected(error, place, line);
  const what = Number.isNaN(port) ? "one port" : `port ${port}`;
  const own = {
    code: "field-invalid",
    field: view.container.field,
    subject: "port",
    chain: [
      containerLink(workload, rival.container),
      containerLink(workload, view.container, { status: "broken", detail: `also listens on ${what}` }),
    ],
  } as const;
  const fault: Fault = {
    ...(place ? faultAt(error, place, `sets ${what}`) : own),
    title: `two containers listen on ${what}`,
    message: `The containers of a pod share their ports, and ${containerLabel(view.container)} listens on ${what} beside ${containerLabel(rival.container)}. ${logSays(error, line)}`,
    fixes: place
      ? rewrite(place, `Choose another port in ${placeLabel(place)}`)
      : [{ title: "Give one of the two another port", status: "needs-value" }],
  };
  return { fault, line };
}
