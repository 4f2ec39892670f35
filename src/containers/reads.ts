import { posix } from "node:path";
import type { FileRead } from "../languages/erb/rendering.ts";
import type { FileSystem } from "../languages/shell/file-system.ts";
import type { Access } from "../languages/shell/machine.ts";
import type { FieldPath, Span } from "../model/field-path.ts";
import { stringAt } from "../model/json.ts";
import type { ContainerView } from "./pod-view.ts";
import type { RenderedTemplate } from "./templates.ts";

/** A path that a container uses. */
export type Read = {
  readonly path: string;
  /** The files at the time of the read. */
  readonly files: FileSystem;
  /** The container stops if it fails. */
  readonly isRequired: boolean;
} & (
  | { readonly by: "template"; readonly template: RenderedTemplate; readonly read: FileRead }
  | { readonly by: "script"; readonly access: Access }
  /** `span` is set where the field holds the path as it is. */
  | {
      readonly by: "setting";
      readonly label: string;
      readonly field: FieldPath;
      readonly span?: Span | undefined;
      /** Programs need the files that they are given, and often get by without a folder. */
      readonly isFile: boolean;
    }
  | { readonly by: "log" }
);

const PATH = /(?:^|[\s=,]|file:(?:\/\/)?)(\/[\w.@+-]+(?:\/[\w.@+-]+)+)\/?(?=$|[\s,])/g;
const LONGEST_SETTING = 8192;
/** Things that a program makes, or looks for only in case. */
const NOT_AN_INPUT =
  /(?:^|[^a-z])(?:log(?:file)?s?|pid(?:file)?|sock(?:et)?|out(?:put)?|dest(?:ination)?|target|tmp|temp|cache|lock|optional|exclude|ignore|prefix|url|route|endpoint|envsubst)(?:$|[^a-z])/i;

const FILE_SETTING = /file|cert|key|config|secret|token|pass|cred/i;

/** The paths under mounts that the container's templates, scripts, arguments and variables name. */
export function readsOf(view: ContainerView, templates: readonly RenderedTemplate[]): Read[] {
  const reads: Read[] = [];
  for (const template of templates) {
    for (const read of template.render(template.text, false).fileReads) {
      const isRequired = template.isCertain && read.isCertain;
      reads.push({ by: "template", path: posix.resolve(read.path), files: template.files, isRequired, template, read });
    }
  }
  for (const access of view.run?.accesses ?? []) {
    if (access.how === "test" && !access.isFatal) continue;
    reads.push({ by: "script", path: access.path, files: access.files, isRequired: access.isFatal, access });
  }

  const tested = new Set(view.run?.accesses.flatMap(({ how, path }) => (how === "test" ? [path] : [])));
  const mention = (
    text: string,
    name: string,
    label: string,
    field: FieldPath,
    files: FileSystem,
    written?: string,
  ): void => {
    if (text.length > LONGEST_SETTING || !text.includes("/") || text.includes("\n")) return;
    for (const { 1: path = "", index } of text.matchAll(PATH)) {
      const context = `${name} ${text.slice(0, index).split(/\s/).at(-1)} ${posix.extname(path)}`;
      if (!files.mountOf(path) || tested.has(path) || NOT_AN_INPUT.test(context)) continue;
      const start = written?.indexOf(path) ?? -1;
      const span = start < 0 ? undefined : { start, end: start + path.length };
      const isFile = posix.extname(path).length > 2 || FILE_SETTING.test(`${context} ${posix.basename(path)}`);
      reads.push({ by: "setting", path: posix.resolve(path), files, isRequired: false, label, field, span, isFile });
    }
  };
  const { container, args, run, environment } = view;
  if (run && run.scripts.length > 0) {
    for (const { words, state, isCertain } of run.invocations) {
      const texts = words.map((word) => (word.state === "known" && isCertain ? word.text : ""));
      for (const [index, text] of texts.entries()) {
        const holder = args.find((argument) => text !== "" && argument.text.includes(text));
        const label = `an argument of ${posix.basename(texts[0] ?? "")}`;
        mention(text, flagBefore(texts[index - 1]), label, holder?.field ?? container.field, state.files, holder?.text);
      }
    }
  } else {
    for (const [index, { value, text, field }] of args.entries()) {
      if (value.state === "known")
        mention(value.text, flagBefore(args[index - 1]?.text), "an argument", field, view.files, text);
    }
  }
  // A script may make the file before the program that reads the variable starts.
  const files = run?.invocations.at(-1)?.state.files ?? run?.files ?? view.files;
  for (const [name, { value, field, source }] of environment.variables) {
    if (value.state !== "known" || !value.text.includes("/")) continue;
    const written = source ? undefined : stringAt(container.body, ...field.slice(container.field.length), "value");
    mention(value.text, name, `variable ${name}`, written === undefined ? field : [...field, "value"], files, written);
  }
  return reads;
}

function flagBefore(text: string | undefined): string {
  if (text === "-o") return "output";
  return text?.startsWith("-") && !text.includes("=") ? text : "";
}
