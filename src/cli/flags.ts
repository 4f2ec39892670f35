import { InvalidArgumentError } from "commander";
import { CODES, isCode } from "../model/codes.ts";
import type { IgnoreRule } from "../model/diagnosis.ts";
import type { Json } from "../model/json.ts";
import { parseSelector } from "../model/selector.ts";
import { chartRepository } from "../model/wants.ts";
import type { RepositoryMapping } from "../sources/files/index.ts";
import type { ChartOptions } from "../sources/helm/charts.ts";
import type { Threshold } from "./exit-codes.ts";

/** The flags of every command, parsed. */
export interface Flags extends ChartOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly as?: string;
  readonly asGroup?: readonly string[];
  readonly requestTimeout?: number;
  readonly namespace?: string;
  readonly selector?: Json;
  readonly allNamespaces?: boolean;
  readonly filename?: readonly string[];
  readonly kustomize?: readonly string[];
  readonly complete?: boolean;
  readonly repo?: readonly RepositoryMapping[];
  readonly chart?: readonly RepositoryMapping[];
  readonly live?: boolean;
  readonly base?: string;
  readonly demo?: boolean;
  readonly output?: "text" | "json" | "sarif" | "markdown";
  readonly failOn?: Threshold;
  readonly ignore?: readonly IgnoreRule[];
  readonly showSecrets?: boolean;
}

export function repeated<T>(parse: (text: string) => T): (text: string, earlier: T[] | undefined) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** As kubectl reads it: Go's `1m30s`, or whole seconds. */
export function parseDuration(text: string): number {
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  if (!/^(?:\d+(?:\.\d+)?(?:ms|s|m|h))+$/.test(text))
    throw new InvalidArgumentError("Give a duration such as 10s or 2m.");
  return [...text.matchAll(/([\d.]+)([a-z]+)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (MILLISECONDS[unit] ?? 0),
    0,
  );
}

export function parseLabels(text: string): Json {
  const selector = parseSelector(text);
  if (!selector) throw new InvalidArgumentError("Give a selector such as app=web or 'tier in (front,back)'.");
  return selector;
}

export function parseKubeVersion(text: string): string {
  if (!/^v?\d+\.\d+/.test(text)) throw new InvalidArgumentError("Give a version such as 1.34.0.");
  return text;
}

export function parseRepository(text: string): RepositoryMapping {
  const [, url, folder] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!url || !folder) throw new InvalidArgumentError("Write it as URL=DIR.");
  return { url, folder };
}

export function parseChart(text: string): RepositoryMapping {
  const [, name, folder] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !folder) throw new InvalidArgumentError("Write it as NAME=PATH.");
  return { url: chartRepository(name), folder, isChart: true };
}

export function parseIgnoreRule(text: string): IgnoreRule {
  const [, code = "", kind, name] = /^([^:]*)(?::([^/]+)\/(.+))?$/.exec(text) ?? [];
  if (!isCode(code))
    throw new InvalidArgumentError(
      `Write it as CODE or CODE:KIND/NAME. The codes are ${Object.keys(CODES).join(", ")}.`,
    );
  return kind && name ? { code, object: { kind, name } } : { code };
}
