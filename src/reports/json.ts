import type { Diagnosis } from "../model/diagnosis.ts";
import { formatPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import type { Fix } from "../model/fix.ts";
import type { Gate } from "../model/gate.ts";
import type { ResourceName } from "../model/resource.ts";
import type { Report, ReportFinding, ReportFix, ReportResource } from "./schema.ts";

export function jsonReport({ summary, findings, healed, gate }: Diagnosis): Report {
  return {
    schemaVersion: 1,
    summary: { ...summary },
    findings: findings.map((finding) => reportFinding(finding, gate)),
    ...(healed && {
      healed: healed.map(({ id, code, resource, title }) => ({
        id,
        code,
        resource: reportResource(resource, gate),
        message: gate.text(title),
      })),
    }),
  };
}

function reportFinding(finding: Finding, gate: Gate): ReportFinding {
  const { id, code, severity, field, location } = finding;
  return {
    id,
    code,
    severity,
    resource: reportResource(finding.resource, gate),
    ...(field?.length ? { field: gate.text(formatPath(field)) } : {}),
    ...(location ? { location: { file: gate.text(location.file), line: location.line, column: location.column } } : {}),
    message: gate.text(finding.message),
    causedBy: [...finding.causedBy],
    affected: finding.affected.map((resource) => reportResource(resource, gate)),
    evidence: finding.chain.map(({ label, detail }) => ({
      text: detail ? `${gate.text(label)}: ${gate.text(detail)}` : gate.text(label),
    })),
    fixes: finding.fixes.map((fix) => reportFix(fix, gate)),
  };
}

export function reportResource({ apiVersion, kind, namespace, name }: ResourceName, gate: Gate): ReportResource {
  return {
    apiVersion: gate.text(apiVersion),
    kind: gate.text(kind),
    ...(namespace ? { namespace: gate.text(namespace) } : {}),
    name: gate.text(name),
  };
}

function reportFix({ title, status, command, diff, caveat }: Fix, gate: Gate): ReportFix {
  return {
    title: gate.text(title),
    status,
    ...(command ? { command } : {}),
    ...(diff ? { diff } : {}),
    ...(caveat ? { caveat: gate.text(caveat) } : {}),
  };
}
