// The JSON that scripts depend on. Members may be added; none may change its name or meaning.

export interface Report {
  schemaVersion: 1;
  /** `errors` and `warnings` count root causes. */
  summary: {
    objects: number;
    errors: number;
    warnings: number;
    unverified: number;
    ignored: number;
    /** With `--live` or `--base`: the root causes that the change leaves as they were, and those that it ends. */
    unchanged?: number;
    healed?: number;
  };
  findings: ReportFinding[];
  healed?: { id: string; code: string; resource: ReportResource; message: string }[];
}

export interface ReportResource {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

export interface ReportFinding {
  id: string;
  code: string;
  severity: "error" | "warning" | "info";
  resource: ReportResource;
  field?: string;
  location?: { file: string; line: number; column: number };
  message: string;
  /** The ids of the findings that explain this one; empty for a root cause. */
  causedBy: string[];
  affected: ReportResource[];
  evidence: { text: string }[];
  fixes: ReportFix[];
}

export interface ReportFix {
  title: string;
  status: "simulated" | "needs-value" | "advice";
  command?: string;
  diff?: string;
  caveat?: string;
}

export interface ReportValue {
  state: "known" | "hidden" | "unknown";
  text?: string;
}

/** Half-open UTF-16 offsets. */
export interface ReportSpan {
  start: number;
  end: number;
}

export interface ReportStep {
  span: ReportSpan;
  expression: string;
  value?: ReportValue;
  error?: string;
  /** In a chart: the file and line, such as `templates/_helpers.tpl:12`. `span` counts in that file. */
  place?: string;
  /** In a chart: the calls that are open, outermost first. */
  stack?: { name: string; file: string; line: number }[];
  /** In a chart: what the dot holds. */
  dot?: ReportValue;
  /** In a chart: the value that the step read, and the layer that gave it. */
  setting?: { name: string; layer?: string };
}

export interface ReportError {
  stage: "parse" | "exec";
  message: string;
  span: ReportSpan;
}

export interface RenderReport {
  schemaVersion: 1;
  renders: {
    field: string;
    inputSet: string;
    status: "ok" | "failed" | "unknown";
    steps: ReportStep[];
    output?: ReportValue;
    error?: ReportError;
  }[];
}
