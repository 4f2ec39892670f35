import { behindAlias, entriesAt, nodesAt, scalarsIn, treeOf } from "../../languages/yaml/navigate.ts";
import type { MapNode, YamlNode } from "../../languages/yaml/nodes.ts";
import { splitDocuments } from "../../languages/yaml/parse.ts";
import { ENVELOPE_FIELDS } from "../../model/contents.ts";
import {
  credentialSpans,
  isCredentialName,
  isLiteral,
  isReferenceName,
  looksLikeCredential,
} from "../../model/credentials.ts";
import { overlaps, type Span } from "../../model/field-path.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Written } from "../../model/object-source.ts";
import type { SourceDocument, SourceFile } from "../../model/origin.ts";
import { secretsInTemplate } from "./template-ranges.ts";

/** A string that is itself a Secret, a patch to one, or a private key. */
const HOLDS_A_SECRET = /^\s*(?:kind: Secret\s*$|stringData:|(?:- )?path: \/(?:stringData|data)\b)|PRIVATE KEY-----/m;
/** Too many plain words to vouch for: it may be a passphrase. */
const PHRASE = /^(?:[a-z]+ ){3,}[a-z]+$/;
const LONGEST_COMMENT = 2000;

/**
 * The one place that says which ranges of a file are secret for where they stand. It reads any YAML or JSON file,
 * whether or not it holds objects, one document at a time. A document that does not parse is secret as a whole.
 */
export class FileRanges {
  /** 1 for each secret character of the documents read so far. */
  private readonly mask: Uint8Array;
  private readonly unread: Map<number, Span>;
  private readonly placesByStart: Map<number, Written[]>;

  constructor(
    private readonly file: SourceFile,
    /** The documents of its objects. They are more exact than `---` lines, between which several JSON values can stand. */
    own: readonly SourceDocument[],
    /** What the objects' sources and systems declare secret in it. */
    places: readonly Written[],
    private readonly isName: (text: string) => boolean,
  ) {
    this.mask = new Uint8Array(file.text.length);
    this.placesByStart = groupBy(places, ({ document }) => document.start);
    this.unread = new Map([...own, ...places.map(({ document }) => document)].map((each) => [each.start, each]));
    if (file.isTemplate) {
      for (const { start, end } of secretsInTemplate(file.text)) this.mask.fill(1, start, end);
      return;
    }
    const isOwn = new Uint8Array(file.text.length);
    for (const { start, end } of this.unread.values()) isOwn.fill(1, start, end);
    for (const document of splitDocuments(file.text))
      if (!isOwn.subarray(document.start, document.end).includes(1)) this.unread.set(document.start, document);
  }

  within({ start, end }: Span): Span[] {
    for (const document of this.unread.values()) if (overlaps(document, { start, end })) this.read(document);
    const mask = this.mask.subarray(start, end).join("");
    return [...mask.matchAll(/1+/g)].map(({ 0: run, index }) => ({
      start: start + index,
      end: start + index + run.length,
    }));
  }

  private read({ start, end }: Span): void {
    this.unread.delete(start);
    const text = this.file.text.slice(start, end);
    const root = treeOf(text);
    const fields = (this.placesByStart.get(start) ?? []).map(({ document, field }) => [...document.path, ...field]);
    const ranges = root
      ? [...fields.flatMap((field) => scalarsIn(nodesAt(root, field))), ...this.secretsIn(root, text, "", false)]
      : [{ start: 0, end: text.length }];
    for (const range of [...ranges, ...ranges.flatMap((secret) => commentAfter(secret, text))])
      this.mask.fill(1, start + range.start, start + range.end);
  }

  /** Values under a credential's name, at any depth. In `password: {secretName: db}`, though, `db` is a reference. */
  private secretsIn(written: YamlNode, text: string, name: string, isBelowCredential: boolean): Span[] {
    const node = behindAlias(written);
    const isBelow = name === "stringData" || isCredentialName(name) || (isBelowCredential && !isReferenceName(name));
    if (node.type === "list") return node.items.flatMap((item) => this.secretsIn(item, text, name, isBelow));
    if (node.type === "map") {
      return node.pairs.flatMap(({ key, value }) => {
        const field = textOf(key);
        if (holdsSecretData(node, field)) return scalarsIn([value]);
        const label =
          field === "value"
            ? textAt(node, "name") || textAt(node, "key") || textAt(node, "path").replace(/.*\//, "")
            : "";
        return this.secretsIn(value, text, isCredentialName(label) ? label : field, isBelow);
      });
    }
    const isCredential = isCredentialName(name)
      ? looksLikeCredential(name, node.value, this.isName)
      : isBelow && isLiteral(node.value);
    if (isCredential || PHRASE.test(node.value)) return [node];
    if (!node.value.includes("\n")) return [];
    const source = text.slice(node.start, node.end);
    if (HOLDS_A_SECRET.test(node.value) && node.style !== "literal") return [node];
    // A name and its value can stand on different lines of a string, where a look at one line would miss them.
    const inner = HOLDS_A_SECRET.test(node.value) ? literalValues(source) : credentialSpans(source);
    return inner.map(({ start, end }) => ({ start: node.start + start, end: node.start + end }));
  }
}

/** People keep the old password beside the new one. */
function commentAfter({ end }: Span, text: string): Span[] {
  const [whole, comment] = /^[ \t]+#[ \t]*(.+)/.exec(text.slice(end, end + LONGEST_COMMENT)) ?? [];
  return whole && comment ? [{ start: end + whole.length - comment.length, end: end + whole.length }] : [];
}

/** A Secret that was not read as an object, such as a patch or a chart's extra object, or a JSON patch to one. */
function holdsSecretData(map: MapNode, field: string): boolean {
  if (field === "value") return /^\/(?:data|stringData)\b/.test(textAt(map, "path"));
  return (field === "data" || field === "stringData") && textAt(map, "kind") === "Secret";
}

/** In a Secret that is written inside a string, every line's value but for its envelope's and a template's. */
function literalValues(source: string): Span[] {
  return [...source.matchAll(/^[ \t]*(?:- )?(?:([\w./-]+):(?: +|$))?(.*)/gm)].flatMap(
    ({ 0: line, 1: key = "", 2: value = "", index }) => {
      const isShown = [...ENVELOPE_FIELDS, "name", "namespace", "op", "path"].includes(key) || !isLiteral(value);
      return isShown ? [] : [{ start: index + line.length - value.length, end: index + line.length }];
    },
  );
}

function textOf(written: YamlNode | undefined): string {
  const node = written && behindAlias(written);
  return node?.type === "scalar" ? node.value : "";
}

function textAt(map: MapNode, key: string): string {
  return textOf(entriesAt(map, key).at(-1)?.node);
}
