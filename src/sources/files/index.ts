import { UserError } from "../../model/user-error.ts";
import type { Source } from "../source.ts";

export interface RepositoryMapping {
  readonly url: string;
  readonly folder: string;
}

export interface FileOptions {
  /** From `-f`: files, folders or `-`. */
  readonly paths: readonly string[];
  /** From `-k`. */
  readonly kustomizations: readonly string[];
  readonly complete: boolean;
  /** From `-n`: the namespace of objects that name none. */
  readonly namespace?: string | undefined;
  readonly repositories: readonly RepositoryMapping[];
}

export function openFiles(_options: FileOptions): Source {
  throw new UserError("files cannot be read yet");
}

/** Lets a cluster answer file, tree and build wants from `--repo` checkouts. */
export function withRepositories(source: Source, _repositories: readonly RepositoryMapping[]): Source {
  return source;
}
