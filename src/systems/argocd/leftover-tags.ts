import { distance } from "fastest-levenshtein";
import { scanTags, type Tag } from "../../languages/fasttemplate/tags.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { foreign } from "../../model/marks.ts";
import { append } from "../../model/multimap.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { listed } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { proposeReplacing } from "../kit/templating/actions.ts";
import { isCommentedOut } from "../kit/templating/misprinted-values.ts";
import { forInputSets } from "../kit/templating/rendered-text.ts";
import type { Rendered } from "../world.ts";
import { decidesIdentity, isDecoration, takesNoBraces } from "./application-fields.ts";
import type { TemplatedField } from "./field-table.ts";
import { type ParameterSet, parameter } from "./parameters.ts";
import type { Reconcile } from "./reconcile.ts";

/** A tag that fasttemplate left as text, though it was meant to be replaced. */
export interface Leftover {
  readonly entry: TemplatedField;
  readonly template: TemplateField;
  /** Every use of one name in the field. */
  readonly tags: readonly [Tag, ...Tag[]];
  readonly inputSets: readonly number[];
  readonly cause: LeftoverCause;
}

interface LeftoverCause {
  readonly why: string;
  /** The parameter that was probably meant. */
  readonly meant?: string | undefined;
  /** It is written as a Go template. */
  readonly goStyle?: boolean;
  /** Text for another engine could look the same. */
  readonly doubtful?: boolean;
}

const OWN_PREFIX = /^(?:values\.|metadata\.(?:labels|annotations)\.|path[.[])[^\s|]*$/;

export function leftoversOf(entry: TemplatedField, { template, traces }: Rendered): Leftover[] {
  const failing = new Map<string, number[]>();
  for (const [index, trace] of traces.entries()) {
    const names = (trace.reads ?? []).flatMap(({ found, path }) => (found ? [] : [String(path[0])]));
    for (const name of new Set(names)) append(failing, name, index);
  }
  if (failing.size === 0) return [];
  const uses = new Map<string, Tag[]>();
  for (const tag of scanTags(template.text).tags) if (!isCommentedOut(tag, template.text)) append(uses, tag.name, tag);
  return [...failing].flatMap(([name, inputSets]) => {
    const [first, ...rest] = uses.get(name) ?? [];
    const set = entry.sets[inputSets[0] ?? 0];
    const cause = first && set && causeOf(name, set, entry, inputSets.length < traces.length);
    return cause ? [{ entry, template, tags: [first, ...rest], inputSets, cause }] : [];
  });
}

/** Undefined for a tag that belongs to another engine. */
function causeOf(
  name: string,
  set: ParameterSet,
  entry: TemplatedField,
  resolvesElsewhere: boolean,
): LeftoverCause | undefined {
  const names = Object.keys(set.values);
  const strict = takesNoBraces(entry.place);
  const isOwn = (key: string): boolean =>
    names.includes(key) || ((strict || OWN_PREFIX.test(key)) && parameter(set, key) !== undefined);
  const plain = name.replace(/^-\s+|\s+-$/g, "");
  const first = /^\.?([\w][^\s|]*)/.exec(plain)?.[1]?.replace(/^path\.path$/, "path") ?? "";
  if (names.includes(name)) return { why: "its value is not a string, and only strings are inserted" };
  if (isOwn(first) && first !== name) {
    const why = "it is written as a Go template, but spec.goTemplate is not true";
    return { why, meant: /\s|\|/.test(plain) ? undefined : first, goStyle: true, doubtful: !strict };
  }
  if (entry.field.at(-2) === "values" && entry.place === undefined && name.startsWith("values."))
    return { why: "a generator's values cannot refer to each other" };
  const certain = strict || resolvesElsewhere || OWN_PREFIX.test(name);
  if (!certain) {
    const meant = names.find((candidate) => isTypo(name, candidate));
    return meant ? { why: `there is no such parameter, but there is ${meant}`, meant, doubtful: true } : undefined;
  }
  if (/^[.$]|\s/.test(plain)) return { why: "it is no parameter, and spec.goTemplate is not true", goStyle: true };
  const prefix = name.slice(0, name.lastIndexOf(".") + 1);
  const siblings = prefix ? names.filter((candidate) => candidate.startsWith(prefix)) : [];
  const endings = siblings.map((sibling) => sibling.slice(prefix.length));
  const close = didYouMean(name.slice(prefix.length), endings);
  const meant = close === undefined ? names.find((candidate) => isTypo(name, candidate)) : prefix + close;
  const offered = listed(siblings.length > 0 ? siblings : names);
  return {
    why: `there is no such parameter${offered ? `; there is ${offered}` : ""}`,
    meant: resolvesElsewhere ? undefined : (meant ?? (prefix ? undefined : didYouMean(name, names))),
  };
}

/** Stricter than did-you-mean: Grafana's `{{namespace}}` is no typo of `name`, nor Helm's `.Values.x` of `values.x`. */
function isTypo(name: string, candidate: string): boolean {
  if (!/^\w[^\s|]*$/.test(name) || name.length < 4 || Math.abs(name.length - candidate.length) > 2) return false;
  const edits = distance(name.toLowerCase(), candidate.toLowerCase());
  const swapped = edits === 2 && [...name].sort().join("") === [...candidate].sort().join("");
  return swapped || edits <= Math.min(2, Math.floor(name.length / 6));
}

export function reportLeftovers(run: Reconcile, leftovers: readonly Leftover[], usesOwnTags: boolean): void {
  const goStyle = leftovers.filter(({ cause }) => cause.goStyle);
  for (const leftover of leftovers) if (!leftover.cause.goStyle) report(run, [leftover], respell([leftover]));
  if (goStyle.length === 0) return;
  // However many fields show it, writing for the wrong mode is one mistake.
  const switchMode = proposeSetting("Set goTemplate: true", run.appSet, ["spec", "goTemplate"], true, {
    uncovers: true,
  });
  const sorted = goStyle.toSorted((a, b) => Number(a.cause.doubtful ?? false) - Number(b.cause.doubtful ?? false));
  report(run, sorted, [...(usesOwnTags ? [] : [switchMode]), ...respell(goStyle)]);
}

function report(run: Reconcile, group: readonly Leftover[], fixes: readonly Proposal[]): void {
  const [first, ...others] = group;
  if (!first) return;
  const { entry, template, tags, inputSets, cause } = first;
  const written = ({ template, tags: [tag] }: Leftover): string =>
    foreign(template.text.slice(tag.span.start, tag.span.end));
  const more = others.length > 0 ? `. So do ${listed(others.map(written), 4)}` : "";
  run.report({
    code: "template-eval",
    severity: cause.doubtful || isDecoration(entry.place) ? "warning" : "error",
    field: template.field,
    span: tags[0].span,
    subject: /^[^\s"'`]*/.exec(tags[0].name)?.[0] ?? "",
    title: cause.goStyle ? "Go-style tag, but goTemplate is off" : "a tag is never replaced",
    message: `${written(first)} in ${formatPath(template.field)} stays as text${forInputSets(template, inputSets)}: ${cause.why}${more}`,
    stepper: { template, inputSet: inputSets[0] ?? 0 },
    blocks: group.some(({ entry }) => decidesIdentity(entry.place) || entry.place === undefined),
    fixes,
  });
}

function respell(group: readonly Leftover[]): Proposal[] {
  if (group.some(({ cause }) => cause.meant === undefined)) return [];
  const edits = group.flatMap(({ template, tags, cause }) => {
    const replacements = tags.map(({ span }) => ({ span, text: `{{${cause.meant}}}` }));
    return proposeReplacing("", template, replacements).flatMap((proposal) => proposal.edits ?? []);
  });
  const title = `Write ${listed([...new Set(group.map(({ cause }) => `{{${cause.meant}}}`))], 3)}`;
  return edits.length > 0 ? [{ title, edits, uncovers: true }] : [];
}
