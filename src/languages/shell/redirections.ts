import type { HereDoc, Redirection } from "unbash";
import { known, mapValue, textOf, unknown, type Value } from "../../model/value.ts";
import { readFile, writeFile } from "./file-commands.ts";
import type { ExitStatus, Machine } from "./machine.ts";
import { expandParts, expandText } from "./words.ts";

/** Opens a command's files, runs it, and writes what it printed. `announce` records its step once the words are known. */
export function redirected(
  machine: Machine,
  redirections: readonly Redirection[],
  announce: () => void,
  action: () => ExitStatus,
): ExitStatus {
  const { input: outerInput, last } = machine;
  const values = redirections.map((redirection) => {
    if (redirection.type === "HereDoc") return hereDocument(machine, redirection);
    return redirection.target ? expandText(machine, redirection.target) : known("");
  });
  machine.last = last;
  announce();
  let input = outerInput;
  let output: Value | undefined;
  let mixesErrors = false;
  let hidesErrors = false;
  for (const [index, redirection] of redirections.entries()) {
    const value = values[index] ?? known("");
    const { operator, descriptor } = redirection;
    const stream = descriptor?.type === "FileDescriptor" ? descriptor.value : descriptor ? 3 : 1;
    if (redirection.type !== "Redirect") input = operator === "<<<" ? mapValue(value, (text) => `${text}\n`) : value;
    else if (operator === "<") {
      const { status, content } = readFile(machine, "sh", value);
      if (status.code) return status;
      input = content;
    } else if (operator === ">&" || operator === "<&") {
      if (stream === 1 && operator === ">&" && textOf(value) !== "1") output = known("/dev/null");
      mixesErrors ||= stream === 2;
      hidesErrors ||= stream === 2 && textOf(output) === "/dev/null";
    } else {
      const isOutput = stream === 1 && operator !== "<>";
      const opened = writeFile(
        machine,
        value,
        isOutput ? known("") : unknown("a program's messages", true),
        operator.endsWith(">>"),
      );
      if (opened.code) return opened;
      if (isOutput) output = value;
      mixesErrors ||= operator.startsWith("&");
      hidesErrors ||= (stream === 2 || operator.startsWith("&")) && textOf(value) === "/dev/null";
    }
  }
  machine.input = input;
  // A script that throws the error message away expects the error.
  if (hidesErrors) machine.doubts++;
  const { status, output: printed } = machine.capture(action);
  if (hidesErrors) machine.doubts--;
  machine.input = outerInput;
  const text = mixesErrors && status.code !== 0 ? unknown("it may hold an error message", true) : printed;
  if (output) writeFile(machine, output, text, true);
  else machine.print(text);
  return status;
}

function hereDocument(machine: Machine, { body, delimiter, operator }: HereDoc): Value {
  const unescaped = (): string => body.text.replace(/\\([$`\\])|\\\n/g, "$1");
  const text = delimiter?.quoted
    ? known(body.text)
    : body.parts
      ? expandParts(machine, body.parts)
      : known(unescaped());
  return operator === "<<-" ? mapValue(text, (whole) => whole.replace(/^\t+/gm, "")) : text;
}
