import type { Trace } from "../../model/trace.ts";
import type { Fault, Need, TemplateDeclaration, World } from "../world.ts";

/** What predicting a Secret met on its way. Only `describe` passes it on; a reader of the keys drops it. */
export class PredictionNotes {
  readonly needs: Need[] = [];
  readonly templates: TemplateDeclaration[] = [];
  readonly runs: { template: TemplateDeclaration; key: string | undefined; trace: Trace }[] = [];
  readonly faults: Fault[] = [];

  tell(world: World): void {
    for (const need of this.needs) world.need(need);
    for (const template of this.templates) world.template(template);
    for (const fault of this.faults) world.report(fault);
  }
}
