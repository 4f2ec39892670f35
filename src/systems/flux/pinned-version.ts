import coerce from "semver/functions/coerce.js";
import { at, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import type { Kind } from "../../model/kinds.ts";
import { isBefore } from "../kit/controllers/version.ts";
import { OCI_REPOSITORY } from "../kit/kinds/flux-sources.ts";
import type { Reader } from "../world.ts";
import { HELM_RELEASE } from "./kinds.ts";

const FLUX_INSTANCE: Kind = { group: "fluxcd.controlplane.io", kind: "FluxInstance" };
/** The first release of the Flux Operator whose manifests hold Flux 2.9. */
const OPERATOR_WITH_2_9 = "0.53.0";

/** Whether the files install a Flux older than 2.9, through its manifests artifact or through the Flux Operator. */
export function pinsFluxBefore29(outer: Reader): boolean {
  if (!outer.coverage.readsFiles || outer.coverage.asksServer) return false;
  return outer.memo("flux pinned version", (reader) => {
    const bodiesOf = (kind: Kind): JsonObject[] => reader.select(kind).items.map(({ body }) => body);
    const artifacts = bodiesOf(OCI_REPOSITORY).filter((body) => /\/flux-manifests$/.test(`${at(body, "spec", "url")}`));
    const distributions = [
      ...bodiesOf(FLUX_INSTANCE).map((body) => objectAt(body, "spec", "distribution")),
      ...bodiesOf(HELM_RELEASE).map((body) => objectAt(body, "spec", "values", "instance", "distribution")),
    ];
    return (
      artifacts.some((body) => isPinnedBefore(stringAt(body, "spec", "ref", "tag"), "2.9.0")) ||
      distributions.some(
        (distribution) =>
          isPinnedBefore(stringAt(distribution, "version"), "2.9.0") ||
          isPinnedBefore(stringAt(distribution, "artifact")?.split("flux-operator-manifests:")[1], OPERATOR_WITH_2_9),
      )
    );
  });
}

/** `v2.4.0` and `2.4.x` pin a minor version, and `2.x` does not. */
function isPinnedBefore(written: string | undefined, release: string): boolean {
  return isBefore(coerce(/^v?\d+\.\d+/.exec(written ?? "")?.[0])?.version, release);
}
