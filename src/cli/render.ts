import type { Diagnosis } from "../model/diagnosis.ts";
import { formatPath, parsePath, startsWithPath } from "../model/field-path.ts";
import { labelOf, type Resource } from "../model/resource.ts";
import { choiceAdvice } from "../model/suggest.ts";
import type { TemplateField } from "../model/template-field.ts";
import { UserError } from "../model/user-error.ts";
import { listed } from "../model/wording.ts";
import { buildJson, buildYaml } from "../reports/build.ts";
import { renderJson, renderOverview, renderSteps } from "../reports/render.ts";
import { releaseBehind } from "../systems/kit/helm/chart-resource.ts";
import { diagnoseOnce } from "./diagnose-once.ts";
import { doctorOptions } from "./doctor-options.ts";
import { EXIT } from "./exit-codes.ts";
import type { Flags } from "./flags.ts";
import { openSource, readsFiles } from "./open-source.ts";
import { printJson, usesColour } from "./output.ts";

/** Returns the exit code. */
export async function runRender(words: readonly string[], flags: Flags): Promise<number> {
  const named = words.slice(0, words[0]?.includes("/") ? 1 : 2);
  const [field, more] = words.slice(named.length);
  if (more !== undefined) throw new UserError("render takes one object and one field");
  // Nothing tells which words of a live object a chart made from a password, so a cluster is not printed whole.
  if (named.length === 0 && !readsFiles(flags))
    throw new UserError("name an object as KIND/NAME, or the files to build with -f or -k");
  const options = doctorOptions(named, flags);
  if (field !== undefined && !parsePath(field))
    throw new UserError(`"${field}" is no field; write it as spec.list[0].map["key.with.dots"]`);
  const diagnosis = await diagnoseOnce(await openSource(flags), options);
  if (named.length === 0) return printBuild(diagnosis, flags);
  const object = theOneObject(diagnosis);
  const templates = field === undefined ? diagnosis.templates(object) : templatesAt(field, object, diagnosis);
  const record = field !== undefined || flags.output === "json";
  const renders = templates.flatMap((template) =>
    template.inputSets.map((inputSet) => ({ template, inputSet, trace: inputSet.run(template.text, record) })),
  );

  const { gate } = diagnosis;
  if (flags.output === "json") printJson(renderJson(renders, gate));
  else if (field === undefined) process.stdout.write(renderOverview(object, renders, gate, usesColour()));
  else process.stdout.write(renderSteps(renders, gate, usesColour()));
  return renders.some(({ trace }) => trace.error) ? EXIT.findings : EXIT.clean;
}

/** What could not be built is named on standard error, so that the output stays a stream of objects. */
function printBuild(diagnosis: Diagnosis, { output }: Flags): number {
  const { gate, findings } = diagnosis;
  const objects = [...diagnosis.objects()].filter(
    (object) => object.origin.type !== "cluster" && !releaseBehind(object),
  );
  if (output === "json") printJson(buildJson(objects, gate));
  else process.stdout.write(buildYaml(objects, gate));
  const failed = new Set([...diagnosis.objects()].filter((object) => releaseBehind(object)?.rendering.failures.length));
  const lacking = findings.filter(({ object, severity, code }) =>
    object ? releaseBehind(object) && (code === "unverified" || failed.has(object)) : severity === "error",
  );
  for (const { message } of lacking) process.stderr.write(`kt: ${gate.text(message)}\n`);
  return failed.size > 0 || lacking.some(({ severity }) => severity === "error") ? EXIT.findings : EXIT.clean;
}

function theOneObject({ focused }: Diagnosis): Resource {
  const [first] = focused;
  const names = [...new Set(focused.map((object) => `${labelOf(object)} (${object.apiVersion})`))];
  if (!first || names.length > 1)
    throw new UserError(`that names ${listed(names, 4)}; choose one with -n or KIND.GROUP`);
  return first;
}

/** The templates at or below a field. A finding's `field` leads to the template that its stepper opens. */
function templatesAt(typed: string, object: Resource, diagnosis: Diagnosis): readonly TemplateField[] {
  const path = parsePath(typed) ?? [];
  const all = diagnosis.templates(object);
  // People write `data.app.yaml` for `data["app.yaml"]`.
  const matches = all.filter(({ field }) => startsWithPath(field, path) || field.join(".") === path.join("."));
  if (matches.length > 0) return matches;
  const ofFindings = diagnosis.findings.flatMap(({ object: about, field, stepper }) =>
    stepper && about?.key === object.key && formatPath(field ?? []) === formatPath(path) ? [stepper.template] : [],
  );
  if (ofFindings.length > 0) return [...new Set(ofFindings)];
  const fields = [...new Set(all.map(({ field }) => formatPath(field)))];
  const advice = choiceAdvice(typed, fields, "it has", "it has none");
  throw new UserError(`${labelOf(object)} has no templated field ${typed}; ${advice}`);
}
