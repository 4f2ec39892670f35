import { posix } from "node:path";
import { spansOf } from "../../../containers/anchors.ts";
import type { KeySource } from "../../../containers/pod-spec.ts";
import { volumeFileOf } from "../../../containers/pod-view.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { pathIn } from "../../../containers/why-missing.ts";
import { only } from "../../../model/collections.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import { stringAt } from "../../../model/json.ts";
import { lineAt, lineEndAt, lineStartAt } from "../../../model/lines.ts";
import { groupBy } from "../../../model/multimap.ts";
import type { Resource } from "../../../model/resource.ts";
import { isSecret, textOf, type Value } from "../../../model/value.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { holderNamed } from "../holders.ts";

/** One argument, variable or file that a container was given, and the field in which a person wrote it. */
export interface Given {
  readonly kind: "argument" | "variable" | "file";
  /** `args[2]`, the variable's name, or the file's path in the container. */
  readonly name: string;
  /** As the program gets it. */
  readonly text: string;
  readonly isSecret: boolean;
  readonly resource: Resource;
  readonly field: FieldPath;
  readonly key?: KeySource | undefined;
  /** The field holds this very text, and no secret, so a span of the text is a span of the field. */
  readonly isEditable: boolean;
}

/** Where an anchor lands. Without a span, it is the whole text. */
export interface GivenPlace {
  readonly given: Given;
  readonly span?: Span | undefined;
}

const TEMPLATE_ENDING = /\.(?:template|tmpl|tpl|in|j2|erb)$/;
const PROGRAM_SOURCE = /\.(?:py|rb|[cm]?js|ts|java|php|pl|lua)$/;
const COMMENT = /^\s*(?:#|\/\/|;)/;

export function givenTo(evidence: ContainerEvidence): Given[] {
  const { workload, pod, view } = evidence;
  const args = view.args.flatMap(({ field, value }) =>
    given("argument", `${field.at(-2)}[${field.at(-1)}]`, value, workload, field),
  );
  const variables = [...view.environment.variables].flatMap(([name, { value, field, source }]) => {
    if (!source) return given("variable", name, value, workload, [...field, "value"]);
    const stored = holderNamed(evidence, source)?.stored;
    return stored ? given("variable", name, value, stored, fieldOfKey(stored, source.key), source) : [];
  });
  // A file that only an init container mounts is given too: it is usually copied or filled in for this container.
  const earlier = pod.containers
    .slice(0, pod.containers.indexOf(view))
    .filter(({ container }) => container.role === "init");
  const writers = earlier.filter(({ container }) =>
    container.mounts.some(({ volume }) =>
      view.files.mounts.some((own) => own.volume === volume && !pod.volumes.get(volume)?.files.length),
    ),
  );
  const files = [...pod.volumes.values()]
    .flatMap((volume) => volume.files)
    .flatMap((file) => {
      const path = [view, ...writers].map(({ files: seen }) => pathIn(seen, file)).find(Boolean);
      return path ? givenFile(file, path) : [];
    });
  return [...args, ...variables, ...files];
}

function givenFile({ content, stored, key }: VolumeFile, path: string): Given[] {
  return stored && key ? given("file", path, content, stored, fieldOfKey(stored, key.key), key) : [];
}

function given(
  kind: Given["kind"],
  name: string,
  value: Value,
  resource: Resource,
  field: FieldPath,
  key?: KeySource,
): Given[] {
  const text = textOf(value);
  if (text === undefined) return [];
  const isEditable = !isSecret(value) && stringAt(resource.body, ...field) === text;
  return [{ kind, name, text, isSecret: isSecret(value), resource, field, key, isEditable }];
}

/** The given file behind a path in a log: the one mounted or copied there, else the only one that it can be made from. */
export function fileAt({ pod, view }: ContainerEvidence, all: readonly Given[], path: string): Given | undefined {
  const files = all.filter(({ kind }) => kind === "file");
  const resolved = path.startsWith("/") ? view.files.resolve(path) : undefined;
  if (resolved?.state === "absent") return undefined;
  if (resolved?.state === "present") {
    const file = resolved.node.type === "file" ? volumeFileOf(pod, resolved.node.origin.source) : undefined;
    if (file || resolved.node.type !== "file") return file && givenFile(file, path)[0];
  }
  const nameOf = (name: string): string => posix.basename(name).replace(TEMPLATE_ENDING, "");
  const file = only(files.filter(({ name }) => nameOf(name) === nameOf(path)));
  if (!file) return undefined;
  // A path outside the mounts is the image's own file, unless a template or a script leads there.
  const isMade =
    !resolved ||
    view.files.mountOf(path) !== undefined ||
    isTemplate(file) ||
    view.args.some(({ text }) => text.includes(path) && text.includes(file.name));
  return isMade ? file : undefined;
}

/** A program's own code holds every word that the program says, so finding one there shows nothing. */
export function isProgramSource({ kind, name }: Given): boolean {
  return kind === "file" && PROGRAM_SOURCE.test(name);
}

export function isTemplate({ name }: Given): boolean {
  return TEMPLATE_ENDING.test(name);
}

export function isScript({ kind, name, text }: Given): boolean {
  return kind === "file" ? name.endsWith(".sh") || text.startsWith("#!") : kind === "argument" && /[\n;|&]/.test(text);
}

/** Where the anchor stands outside comments, once for each line. */
export function placesOf(anchor: string, among: readonly Given[]): GivenPlace[] {
  return among.flatMap((given) => {
    const spans = spansOf(anchor, given.text).toReversed();
    const byLine = new Map(spans.map((span) => [lineAround(given.text, span.start).start, span]));
    return [...byLine]
      .toReversed()
      .filter(([start, span]) => !COMMENT.test(given.text.slice(start, span.start)))
      .map(([, span]) => ({ given, span }));
  });
}

/** The one line that holds more of the anchors than any other; failing that, the first anchor that stands only once. */
export function bestPlace(
  anchors: readonly string[],
  among: readonly Given[],
  counts: (place: GivenPlace) => boolean = () => true,
): GivenPlace | undefined {
  const landings = anchors.map((anchor) => placesOf(anchor, among).filter(counts));
  const lineKeyOf = ({ given, span }: GivenPlace): string =>
    `${given.name} ${lineStartAt(given.text, span?.start ?? 0)}`;
  const byLine = groupBy(landings.flat(), lineKeyOf);
  const [best = [], next = []] = [...byLine.values()].sort((a, b) => b.length - a.length);
  return best.length > next.length ? best[0] : landings.map(only).find(Boolean);
}

/** Without its line end. */
export function lineAround(text: string, offset: number): Span {
  return { start: lineStartAt(text, offset), end: lineEndAt(text, offset) };
}

export function lineNumberOf({ given, span }: GivenPlace): number {
  return lineAt(given.text, span?.start ?? 0);
}

/** A line without its indentation. A number just past the end, as for an unexpected end of file, gives the last line. */
export function lineIn(given: Given, number: number): GivenPlace | undefined {
  const lines = given.text.trimEnd().split("\n");
  if (number < 1 || number > given.text.split("\n").length + 1) return undefined;
  const before = lines.slice(0, Math.min(number, lines.length) - 1);
  const offset = before.reduce((sum, { length }) => sum + length + 1, 0);
  const line = lines[before.length] ?? "";
  const start = offset + line.length - line.trimStart().length;
  return { given, span: { start, end: start + line.trim().length } };
}
