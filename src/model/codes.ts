export type Severity = "error" | "warning" | "info";

/** The catalogue of finding codes. Their meanings are stable; docs/codes.md is generated from this table. */
export const CODES = {
  "object-missing": {
    meaning: "A referenced object does not exist, and nothing will create it.",
    remedy: "Correct the name or the namespace, or create the object.",
  },
  "key-missing": {
    meaning: "The object exists, or will, but lacks the key; or a container lacks a variable that it needs.",
    remedy: "Ask for a key that the object has, or add the key.",
  },
  "mount-missing": {
    meaning: "A container reads a path that no mount, or no init step, provides.",
    remedy: "Mount or copy the file, or correct the path.",
  },
  "mount-conflict": {
    meaning: "Mounts hide or collide with each other, or a `subPath` names nothing.",
    remedy: "Correct the `subPath`, or mount single files in place of the folder.",
  },
  "mount-unreadable": {
    meaning: "A mounted file's mode or owner keeps the container's user from reading it.",
    remedy: "Set `fsGroup`, or widen the mode.",
  },
  "field-invalid": {
    meaning: "A field is misplaced, unknown, absent though required, or of the wrong form.",
    remedy: "Move, rename or rewrite the field.",
  },
  "template-syntax": {
    meaning: "A template does not parse.",
    remedy: "Repair the marked span; `kt render` shows the engine's own error.",
  },
  "template-eval": {
    meaning: "A template parses but a step fails, or a name resolves to nothing.",
    remedy: "Step through the field, and correct or guard the failing lookup.",
  },
  "template-output": {
    meaning: "A template renders, but the result is unusable: bad YAML, name, base64, or a duplicate.",
    remedy: "Read the output in `kt render`, and change the part that spoils it.",
  },
  "value-invalid": {
    meaning: "A Secret or ConfigMap holds the key, with a value that its reader cannot use.",
    remedy: "Store the value again in the form that its reader expects.",
  },
  "access-denied": {
    meaning: "RBAC or a cross-namespace rule keeps a controller from its input.",
    remedy: "Grant the right, admit the namespace, or move the object.",
  },
  "ownership-conflict": {
    meaning: "Two producers write the same object.",
    remedy: "Rename one target, or remove one producer.",
  },
  "dependency-cycle": {
    meaning: "Objects wait for each other.",
    remedy: "Create one member by hand, or remove one dependency.",
  },
  "controller-bug": {
    meaning: "Valid input that the installed controller version is known to mishandle.",
    remedy: "Use the work-around now, and upgrade the controller.",
  },
  "not-ready": {
    meaning: "A controller reports a failure on the object, or a workload stays unavailable.",
    remedy: "Repair its cause; with none found, start from the quoted status and events.",
  },
  "pod-crashloop": {
    meaning: "A container keeps exiting (`CrashLoopBackOff`, `Init:Error`, `OOMKilled`).",
    remedy: "Repair its cause; with none found, start from the exit code and the last log lines.",
  },
  "pod-blocked": {
    meaning:
      "A container cannot start (`CreateContainerConfigError`, `FailedMount`, `ImagePullBackOff`, `Unschedulable`).",
    remedy: "Repair its cause; with none found, start from the kubelet's or the scheduler's message.",
  },
  unverified: {
    meaning: "Something could not be checked, with the reason. Its severity is `info`.",
    remedy: "Supply what the reason names: a permission, more files, `--repo` or `--complete`.",
  },
} as const;

export type Code = keyof typeof CODES;

export function isCode(text: string): text is Code {
  return Object.hasOwn(CODES, text);
}

/** These report what a status shows. No edit to a snapshot makes them go away. */
export function isSymptom(code: Code): boolean {
  return code === "not-ready" || code === "pod-crashloop" || code === "pod-blocked";
}
