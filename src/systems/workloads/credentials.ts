import { looksLikeCredential } from "../../model/credentials.ts";
import { listAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import { podSpecField } from "../kit/pods/workload.ts";
import type { SecretField } from "../system.ts";

/** Names that are too common in prose to be hunted in any text, and that mean a credential in a pod spec. */
const SETTING_NAME =
  /(?:[_.-](?:pass|pw|secret|salt|pepper)|^(?:pass|secret)|requirepass|masterauth|cli_auth|secret_?key_?base|(?:app|master|license|jwt|hmac|session|auth)[_.-]?key|erlang_cookie)$/i;
const FLAG_AND_VALUE = /(?<!\S)(--?[\w.-]{1,60}|[A-Z][A-Z0-9_]{1,60}(?==))(?:=|[ \t]+)["']?(?!-)([^\s"';]+)/g;
/** Clients that take a password behind one letter. */
const SHORT_FLAG =
  /\b(?:(?:mysql|mariadb)[\w-]{0,12}\b.{0,200}?\s-p|redis-cli\b.{0,200}?\s-a +|(?:mongo(?:sh|dump|restore)?|sshpass|docker login)\b.{0,200}?\s-p +|curl\b.{0,200}?\s(?:-u|--user) +["']?[^\s:]{1,80}:)["']?([^\s"';]+)/g;
/** `--tls-secret` and its like name an object. */
const NAMES_OBJECT = /(?:tls|cert|ca|pull|existing|webhook)[_.-]?secret$|proxy_pass$/i;

function isCredential(name: string, value: string): boolean {
  const isTelling = SETTING_NAME.test(name) && !NAMES_OBJECT.test(name);
  return looksLikeCredential(isTelling ? "password" : name, value);
}

/** Passwords written straight into `env`, into the argument after `--password`, or into a command line. */
export function literalCredentials(workload: Resource): SecretField[] {
  const spec = podSpecField(workload);
  const fields: SecretField[] = [];
  for (const list of ["initContainers", "containers"]) {
    for (const [index, container] of listAt(workload.body, ...spec, list).entries()) {
      const check = (name: string | undefined, value: string | undefined, ...path: (string | number)[]): void => {
        if (name && value && isCredential(name, value))
          fields.push({ field: [...spec, list, index, ...path], values: [value] });
      };
      for (const [place, entry] of listAt(container, "env").entries()) {
        check(stringAt(entry, "name"), stringAt(entry, "value"), "env", place, "value");
      }
      const line = ["command", "args"].flatMap((words) => listAt(container, words)).join(" ");
      const behindLetters = [...line.matchAll(SHORT_FLAG)].map(([, value = ""]) => value);
      for (const words of ["command", "args"]) {
        for (const [place, word] of listAt(container, words).entries()) {
          if (typeof word !== "string") continue;
          const next = /^-[^\s=]+$/.test(word) ? stringAt(container, words, place + 1) : undefined;
          if (!next?.startsWith("-")) check(word, next, words, place + 1);
          for (const value of behindLetters) if (word.includes(value)) check("password", value, words, place);
          for (const [, name, value] of word.matchAll(FLAG_AND_VALUE)) check(name, value, words, place);
        }
      }
    }
  }
  return fields;
}
