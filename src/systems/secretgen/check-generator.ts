import { contentsOf } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { booleanAt, stringAt, stringMapAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { textOf } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import { proposeRemoval, proposeSetting } from "../kit/fixes/proposals.ts";
import { CERTIFICATE } from "../kit/kinds/secretgen.ts";
import { checkWritten } from "../kit/secrets/written-secret.ts";
import type { World } from "../world.ts";
import { expandVariables } from "./expand-variables.ts";
import {
  existingSecret,
  type Generator,
  generatedContents,
  makesEmptyPassword,
  regenerate,
  SECRET_TEMPLATE_FIELD,
  STRING_DATA_FIELD,
  variableCalled,
  variablesOf,
} from "./generators.ts";
import { provenMissing } from "./status.ts";

/** `$(date)` in a script is meant to stay; a name like these was meant to be filled in. */
const SOUNDS_GENERATED = /^\W*(?:\w*(?:password|passwd|key|cert|certificate|crt)|pass|secret|token|ca)\W*$/i;

/** A whole value that is one variable, as a shell or a Go template writes it. */
const OTHER_SYNTAX = /^(?:\$\{(\w+)\}|\$(\w+)|\{\{ *\.?(\w+) *\}\})$/;

export function checkGenerator(object: Resource, generator: Generator, world: World): void {
  const existing = existingSecret(object, world);
  for (const [key, text] of Object.entries(stringMapAt(object.body, ...STRING_DATA_FIELD)))
    checkVariables(object, generator, world, [...STRING_DATA_FIELD, key], text, existing !== undefined);
  if (makesEmptyPassword(object)) checkEmptyPassword(object, world, existing);
  if (isKind(object, CERTIFICATE)) checkAuthority(object, world, existing !== undefined);
  // A generator whose Secret exists does nothing more, so nothing that it would write can be refused.
  if (existing) return;
  checkWritten(object, world, generatedContents(object, generator), {
    typeField: [...SECRET_TEMPLATE_FIELD, "type"],
    fieldOfKey: (key) => [...STRING_DATA_FIELD, key],
  });
}

function checkVariables(
  object: Resource,
  generator: Generator,
  world: World,
  field: FieldPath,
  text: string,
  written: boolean,
): void {
  const variables = variablesOf(object, generator);
  const { template, traces } = world.template({
    field,
    language: "secretgen variables",
    text,
    inputSets: [{ label: labelOf(object), run: (edited, record) => expandVariables(edited, variables, record) }],
  });
  const names = [...variables.keys()];
  const caveat = written ? `Then delete Secret ${object.name}: a generator writes only once.` : undefined;
  const foreignForm = OTHER_SYNTAX.exec(text.trim())?.slice(1).find(Boolean);
  if (foreignForm !== undefined && names.includes(foreignForm)) {
    world.report({
      code: "template-eval",
      severity: "warning",
      field,
      subject: foreignForm,
      title: "a variable is never filled in",
      message: `${object.kind} fills in only $(${foreignForm}), so the text ${foreign(text.trim())} itself goes into the Secret, with no error`,
      stepper: { template, inputSet: 0 },
      fixes: [proposeSetting(`Use $(${foreignForm})`, object, field, `$(${foreignForm})`, { caveat })],
    });
  }
  for (const { path, span, found } of traces[0]?.reads ?? []) {
    if (found) continue;
    const name = String(path[0]);
    const bare = name.trim().replace(/^\./, "");
    const meant = variableCalled(bare, generator) ?? didYouMean(bare, names);
    const whole = span.end - span.start === text.trim().length;
    const forShell = /^[A-Z_\d]+$/.test(name) && !whole;
    if (forShell || (meant === undefined && !whole && !SOUNDS_GENERATED.test(name))) continue;
    const use = meant ?? (names.length === 1 ? names[0] : undefined);
    const edits = [{ resource: object, op: "splice", path: field, span, text: `$(${use})` } as const];
    world.report({
      code: "template-eval",
      severity: whole && !written ? "error" : "warning",
      blocks: false,
      field,
      span,
      subject: name,
      title: `$(${foreign(name)}) is never filled in`,
      message: `${object.kind} has no variable ${foreign(name)}, so the text $(${foreign(name)}) itself goes into the Secret, with no error; it has ${listed(names)}`,
      stepper: { template, inputSet: 0 },
      fixes: use === undefined ? [] : [{ title: `Use $(${use})`, edits, caveat }],
    });
  }
}

function checkEmptyPassword(object: Resource, world: World, existing: Resource | undefined): void {
  if (existing && textOf(contentsOf(existing).keys.get("password")) !== "") return;
  const caveat = existing && `Then run: ${regenerate(object, world).command}`;
  world.report({
    code: "field-invalid",
    field: ["spec"],
    subject: "spec",
    blocks: false,
    title: "the password is empty",
    message: `${labelOf(object)} has no spec, so its length is 0: the controller writes an empty password and reports success`,
    fixes: [proposeSetting("Add spec: {}", object, ["spec"], {}, { caveat })],
  });
}

function checkAuthority(object: Resource, world: World, written: boolean): void {
  const field = ["spec", "caRef", "name"];
  const name = stringAt(object.body, ...field);
  if (name === object.name && !written) {
    world.report({
      code: "dependency-cycle",
      field,
      subject: "caRef",
      title: "it names itself as its CA",
      message: `${labelOf(object)} names its own Secret as its CA, and waits for it for ever`,
      fixes: [
        booleanAt(object.body, "spec", "isCA")
          ? proposeRemoval("Remove caRef: a root CA signs itself", object, field.slice(0, -1))
          : { title: "Name the CA's Secret in spec.caRef.name", status: "needs-value" },
      ],
    });
  } else if (name) {
    const target = targetOf(SECRET, object.namespace, name);
    const need = { target, at: { field }, optional: written, provenMissing: provenMissing(object, target) };
    const note = "A CA's Secret must hold crt.pem and key.pem";
    for (const key of ["crt.pem", "key.pem"]) world.need({ ...need, key, note });
  } else if (!written && booleanAt(object.body, "spec", "isCA") !== true) {
    world.report({
      code: "field-invalid",
      field: ["spec", "caRef"],
      subject: "caRef",
      title: "no CA signs it",
      message: `${labelOf(object)} has neither spec.caRef nor spec.isCA: true, so the controller fails with "Missing required CA name"`,
      fixes: [{ title: "Name the CA's Secret in spec.caRef.name, or set spec.isCA: true", status: "needs-value" }],
    });
  }
}
