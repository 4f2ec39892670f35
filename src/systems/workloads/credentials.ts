import { looksLikeCredential, passwordSpans } from "../../model/credentials.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, type Json, listAt, stringAt, stringLeaves } from "../../model/json.ts";
import type { SecretField } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";
import { podSpecField } from "../kit/pods/workload.ts";

/** Passwords written straight into `env`, into the argument after `--password`, or into a command line. */
export function literalCredentials(workload: Resource): SecretField[] {
  return ["initContainers", "containers"]
    .flatMap((list) => itemsAt(workload.body, ...podSpecField(workload), list))
    .flatMap(({ item, path }) => [...inVariables(item, path), ...inCommandLine(item, path)]);
}

function inVariables(container: Json, field: FieldPath): SecretField[] {
  const secrets: SecretField[] = [];
  listAt(container, "env").forEach((entry, index) => {
    const value = stringAt(entry, "value");
    if (value && looksLikeCredential(stringAt(entry, "name") ?? "", value))
      secrets.push({ field: [...field, "env", index, "value"], values: [value] });
  });
  return secrets;
}

/** The words are read as one line, since a flag and its value are often two of them. */
function inCommandLine(container: Json, field: FieldPath): SecretField[] {
  const words = ["command", "args"].flatMap((list) => [...stringLeaves(at(container, list), [...field, list])]);
  if (words.length === 0) return [];
  const line = words.map(({ text }) => text).join(" ");
  const spans = passwordSpans(line);
  let next = 0;
  return words.flatMap(({ text, path }) => {
    const start = next;
    next += text.length + 1;
    const inside = spans.filter((span) => span.start < start + text.length && span.end > start);
    return inside.length > 0 ? [{ field: path, values: inside.map((span) => line.slice(span.start, span.end)) }] : [];
  });
}
