import { posix } from "node:path";
import { renderErb } from "../languages/erb/index.ts";
import type { FileTrace } from "../languages/erb/rendering.ts";
import { renderGomplate } from "../languages/gomplate/index.ts";
import type { FileSystem } from "../languages/shell/file-system.ts";
import { listAt } from "../model/json.ts";
import { isSecret, textOf, type Value } from "../model/value.ts";
import { type ContainerView, TEMPLATE_FOLDER } from "./pod-view.ts";

/** A mounted template that a container renders. */
export interface RenderedTemplate {
  readonly path: string;
  readonly language: "erb" | "gomplate";
  /** The volume file that holds it, while its text is still that file's. */
  readonly source: string | undefined;
  readonly text: string;
  readonly secret: boolean;
  readonly files: FileSystem;
  /** The container is sure to render it. */
  readonly isCertain: boolean;
  render(text: string, record: boolean): FileTrace;
}

/** `logged` holds paths that a crash log shows being rendered. */
export function templatesOf(view: ContainerView, logged: readonly string[] = []): RenderedTemplate[] {
  const templates = new Map<string, RenderedTemplate>();
  const add = (
    path: string,
    delimiters: readonly [string, string] | undefined,
    isCertain: boolean,
    files: FileSystem = view.files,
    variables: ReadonlyMap<string, Value> = view.variables,
  ): void => {
    const file = files.resolve(path);
    if (file.state !== "present" || file.node.type !== "file" || file.node.content.state === "unknown") return;
    const { content, origin } = file.node;
    const secret = isSecret(content);
    const render = (text: string, record: boolean): FileTrace => {
      const surroundings = { files, variables, name: path, secret, record };
      return delimiters ? renderGomplate(text, surroundings, delimiters) : renderErb(text, surroundings);
    };
    const language = delimiters ? "gomplate" : "erb";
    const [source, text] = [origin.source, content.text];
    templates.set(path, { path, language, source, text, secret, files, isCertain, render });
  };

  const folder = textOf(view.variables.get(TEMPLATE_FOLDER));
  const resolved = folder?.startsWith("/") ? view.files.resolve(folder) : undefined;
  if (folder && resolved?.state === "present" && resolved.node.type === "folder") {
    const command = listAt(view.container.body, "command");
    const hasEntrypoint = command.length === 0 || view.args.some(({ text }) => /set-config|entrypoint/.test(text));
    const names = view.files.list(resolved.path, resolved.node);
    for (const name of names) if (name.endsWith(".erb")) add(posix.join(folder, name), undefined, hasEntrypoint);
    for (const name of names) if (name.endsWith(".tpl")) add(posix.join(folder, name), ["{%", "%}"], hasEntrypoint);
  }

  for (const { words, state, isCertain } of view.run?.invocations ?? []) {
    const [program = "", ...args] = words.map((word) => (word.state === "known" ? word.text : ""));
    const option = (...names: string[]): string[] =>
      args.flatMap((text, index) => {
        const [name = "", ...value] = text.split("=");
        return names.includes(name) ? [value.length > 0 ? value.join("=") : (args[index + 1] ?? "")] : [];
      });
    const variables = new Map(
      [...state.variables].flatMap(([name, value]) =>
        value && state.exported.has(name) ? [[name, value] as const] : [],
      ),
    );
    const addFile = (path: string, delimiters?: readonly [string, string]): void => {
      if (path.startsWith("/") || (path && state.folder))
        add(posix.resolve(state.folder ?? "/", path), delimiters, isCertain, state.files, variables);
    };
    if (posix.basename(program) === "erb") addFile(args.at(-1) ?? "");
    if (posix.basename(program) !== "gomplate") continue;
    const delimiters = [option("--left-delim")[0] || "{{", option("--right-delim")[0] || "}}"] as const;
    for (const path of option("-f", "--file")) addFile(path, delimiters);
  }

  for (const path of logged) if (!templates.has(path)) add(path, undefined, true);
  return [...templates.values()];
}
