import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { stringAt } from "../../model/json.ts";
import { counted } from "../../model/wording.ts";
import { isCertain } from "../kit/templating/rendered-text.ts";
import type { Fault } from "../world.ts";
import type { GeneratedApplication } from "./generate-applications.ts";
import type { Reconcile } from "./reconcile.ts";

export interface ApplicationFault extends Pick<Fault, "code" | "subject" | "title" | "severity" | "blocks"> {
  readonly place: FieldPath;
  /** What the field does, to follow its path: "gives the name X". */
  readonly gives: string;
  /** Why that is wrong. */
  readonly but: string;
  /** Asked only for the first Application with this fault. */
  readonly fixes?: (field: FieldPath) => Fault["fixes"];
}

/** Checks every Application, and reports each fault of a field once. */
export function reportApplicationFaults(
  run: Reconcile,
  applications: readonly GeneratedApplication[],
  check: (application: GeneratedApplication) => readonly ApplicationFault[],
): void {
  const faults = new Map<string, { application: GeneratedApplication; fault: ApplicationFault; others: number }>();
  for (const application of applications) {
    for (const fault of check(application)) {
      const key = `${formatPath(application.origin(fault.place).field)} ${fault.subject}`;
      const known = faults.get(key);
      if (known) known.others++;
      else faults.set(key, { application, fault, others: 0 });
    }
  }
  for (const { application, fault, others } of faults.values()) {
    const { place, gives, but, fixes, ...rest } = fault;
    const { field, stepper } = application.origin(place);
    const which = stepper ? ` for ${application.set.label}` : "";
    const more = stepper && others > 0 ? `. ${counted(others, "other Application")} would fail alike` : "";
    run.report({
      ...rest,
      field,
      stepper,
      message: `${formatPath(field)} ${gives}${which}, but ${but}${more}`,
      fixes: fixes?.(field),
    });
  }
}

/** The string at a place, if all of it is known. */
export function certainAt({ body }: GeneratedApplication, ...place: FieldPath): string | undefined {
  const text = stringAt(body, ...place);
  return text !== undefined && isCertain(text) ? text : undefined;
}

/** The fault for an Application that no template made, so that its place is also the field to blame. */
export function handWrittenFault({ place, gives, but, fixes, ...fault }: ApplicationFault): Fault {
  return { ...fault, field: place, message: `${formatPath(place)} ${gives}, but ${but}`, fixes: fixes?.(place) };
}
