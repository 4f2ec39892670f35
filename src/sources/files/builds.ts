import type { Charts } from "../helm/charts.ts";
import type { Builder } from "../kustomize/builder.ts";
import type { FileRules, Reading } from "./reading.ts";
import type { FileStore, TextFile } from "./store.ts";

export interface ScanContext {
  readonly store: FileStore;
  readonly builder: Builder;
  readonly charts: Charts;
  readonly reading: Reading;
  readonly signal: AbortSignal;
  /** Reports progress, and lets other work run now and then. */
  step(what: string): Promise<void>;
}

/** A YAML or JSON file that a scan came across. */
export interface ScannedFile {
  /** Where it was found. `real` has every link resolved. */
  readonly path: string;
  readonly real: string;
  readonly file: TextFile;
  /** Nothing outside this folder may be read on its behalf. */
  readonly checkout: string;
}

/** What one tool, such as kustomize or Helm, makes of the files of a scan. */
export interface Builds {
  /** The file goes into a build, and so is neither a plain manifest nor another tool's. */
  owns(file: ScannedFile): boolean;
  /** How to read a plain manifest that lies near this tool's files. */
  rulesFor?(file: ScannedFile): Partial<FileRules>;
  /** Adds the built objects to the reading, and a notice for each build that failed or was left out. */
  run(): Promise<void>;
}

export type FindBuilds = (files: readonly ScannedFile[], context: ScanContext) => Builds;
