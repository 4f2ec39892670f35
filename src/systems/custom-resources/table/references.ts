import type { FieldPath } from "../../../model/field-path.ts";
import { stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { fieldsAt, passesTest } from "./path-patterns.ts";
import type { InputRule, Row } from "./rules.ts";

/** One field of one object that a row's `reads` applies to. */
export interface StatedReference {
  readonly input: InputRule;
  readonly field: FieldPath;
  readonly name: string;
  /** Where the reference chooses one. */
  readonly namespace: string | undefined;
  readonly keyFields: readonly FieldPath[];
  beside(member: string): FieldPath;
}

/** `{{ x }}` and `$(params.x)` are filled in when the object runs. */
const TAG = /\{\{|\$\(/;

export function statedReferences({ body }: Resource, { reads = [] }: Row): StatedReference[] {
  return reads
    .filter(({ when, unless }) => passesTest(body, when) !== false && passesTest(body, unless) !== true)
    .flatMap((input) =>
      fieldsAt(body, input.nameAt).flatMap((field): StatedReference[] => {
        const beside = (member: string): FieldPath => [...field.slice(0, -1), member];
        const textBeside = (member: string | undefined): string => (member && stringAt(body, ...beside(member))) || "";
        const text = stringAt(body, ...field);
        const chosen = textBeside(input.namespaceIn);
        if (!text || TAG.test(text + chosen) || input.except?.test(text)) return [];
        if (!Object.entries(input.where ?? {}).every(([member, value]) => value.test(textBeside(member)))) return [];
        const [name = text, namespace = chosen] = input.qualified ? text.split("/").reverse() : [];
        const keyFields = (input.keysIn ?? []).map(beside);
        return [{ input, field, name, namespace: namespace || undefined, keyFields, beside }];
      }),
    );
}
