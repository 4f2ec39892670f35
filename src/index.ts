export { type DiagnoseRequest, diagnose } from "./library/diagnose.ts";
export { type RenderRequest, type RenderResult, renderTemplate } from "./library/render-template.ts";
export type {
  Report,
  ReportError,
  ReportFinding,
  ReportFix,
  ReportResource,
  ReportSpan,
  ReportStep,
  ReportValue,
} from "./reports/schema.ts";
