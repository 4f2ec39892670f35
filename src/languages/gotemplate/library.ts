import type { Json } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import type { Trace } from "../../model/trace.ts";
import { parseGoOptions } from "./options.ts";
import { renderGoTemplate } from "./render.ts";

export interface SprigRequest {
  readonly template: string;
  /** Every number is a float64, as encoding/json decodes it. */
  readonly data?: Json | undefined;
  /** As Go's `Template.Option` takes them: `missingkey=error`. */
  readonly options?: readonly string[] | undefined;
  readonly name?: string | undefined;
}

/** A recorded run with all of Sprig and no controller's additions. */
export function renderWithSprig({ template, data = null, options = [], name }: SprigRequest): Trace {
  const parsed = parseGoOptions(options);
  if ("missingKey" in parsed) return renderGoTemplate(template, data, { ...parsed, name, record: true });
  const explanation =
    "The only options are missingkey=default, missingkey=invalid, missingkey=zero and missingkey=error.";
  return {
    steps: [],
    error: { stage: "parse", message: foreign(parsed.error), span: { start: 0, end: 0 }, explanation },
  };
}
