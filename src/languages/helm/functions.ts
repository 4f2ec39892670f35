import { type Data, Unknown } from "../../model/data.ts";
import type { Json } from "../../model/json.ts";
import { type Functions, fn } from "../gotemplate/functions/define.ts";
import { type FunctionSet, functionSet } from "../gotemplate/functions/function-set.ts";
import { helmFunctions } from "../gotemplate/functions/helm.ts";
import { FunctionError } from "../gotemplate/go/failure.ts";
import { noteEffect } from "../gotemplate/go/footprint.ts";
import { encodeJson } from "../gotemplate/go/json-encode.ts";
import { bare, giveUp, reveal } from "../gotemplate/go/marks.ts";
import { plainPiece, type Source, Traced, withSources } from "../gotemplate/go/traced.ts";
import { fromData, GoMap, type GoValue } from "../gotemplate/go/values.ts";
import type { FileSpan } from "../gotemplate/set/execution.ts";
import { PieceText } from "../gotemplate/set/piece-text.ts";
import { piecewiseReader, piecewiseWriter } from "../gotemplate/set/piecewise-data.ts";
import { PIECEWISE_TEXT } from "../gotemplate/set/piecewise-text.ts";
import { SAMPLED } from "../gotemplate/set/samples.ts";
import { setSiteOf } from "../gotemplate/set/set-run.ts";
import { isEmpty } from "../gotemplate/sprig/defaults.ts";
import { prettyYaml } from "../yaml/stringify.ts";
import { ValueSource } from "./value-sources.ts";

/** Helm deletes this from what a file or a `tpl` gives, but not from what an `include` gives. */
export const NO_VALUE = "<no value>";

/** An object or a list of them, as the server gives it. Undefined when there is none. */
export type ClusterLookup = (apiVersion: string, kind: string, namespace: string, name: string) => Data | undefined;

/** What the functions tell the render that runs them. */
export interface Listener {
  readonly lookup: ClusterLookup | undefined;
  onLookup(place: FileSpan): void;
  /** `default` has turned the user's `false` into true. */
  onSwallowed(value: ValueSource, place: FileSpan): void;
}

const SECRET_IN_CLUSTER: Source = { secret: true };

export function chartFunctions(listener: Listener): FunctionSet {
  const [forgiving, strict] = [helmFunctions("swallow"), helmFunctions("fail")];
  const add: Functions = {
    ...forgiving,
    ...SAMPLED,
    ...PIECEWISE_TEXT,
    toYaml: piecewiseWriter(forgiving.toYaml),
    mustToYaml: piecewiseWriter(strict.toYaml),
    toYamlPretty: piecewiseWriter(fn(["any"], (value) => prettyYaml(JSON.parse(encodeJson(value)) as Json))),
    toJson: piecewiseWriter(forgiving.toJson),
    mustToJson: piecewiseWriter(strict.toJson),
    mustToToml: strict.toToml,
    fromYaml: piecewiseReader(forgiving.fromYaml),
    fromYamlArray: piecewiseReader(forgiving.fromYamlArray),
    fromJson: piecewiseReader(forgiving.fromJson),
    fromJsonArray: piecewiseReader(forgiving.fromJsonArray),
    getHostByName: fn(["string"], () => ""),
    include: fn(["string", "item"], (name, dot, site) => setSiteOf(site).include(name, dot)),
    tpl: fn(["text", "item"], (text, dot, site) => {
      const pieces = text instanceof Traced ? text.pieces : [plainPiece(String(reveal(text)))];
      return Traced.join(new PieceText(setSiteOf(site).runText("gotpl", pieces, dot)).without(NO_VALUE).pieces);
    }),
    required: fn(["string", "item"], (message, value) => {
      if ((bare(value) ?? "") === "") throw new FunctionError(message);
      return value;
    }),
    default: fn(["item", "...item"], (fallback, [given], site) => {
      if (!isEmpty(given)) return given;
      const [source] = given instanceof Traced && given.value === false ? given.sources : [];
      const isUsers = source instanceof ValueSource && source.leaf.value === false && !source.leaf.layer.isDefault;
      if (isUsers && String(bare(fallback)) === "true") {
        noteEffect();
        listener.onSwallowed(source, setSiteOf(site).place);
      }
      return fallback;
    }),
    lookup: fn(["string", "string", "string", "string"], (apiVersion, kind, namespace, name, site): GoValue => {
      noteEffect();
      listener.onLookup(setSiteOf(site).place);
      const found = listener.lookup?.(apiVersion, kind, namespace, name);
      if (found instanceof Unknown) return giveUp(found);
      if (found === undefined) return new GoMap();
      return kind === "Secret" ? withSources(fromData(found), [SECRET_IN_CLUSTER], []) : fromData(found);
    }),
  };
  return functionSet({ without: ["env", "expandenv"], add });
}
