import type { KindInfo } from "../../model/kinds.ts";

const group = "argoproj.io";

export const APPLICATION_SET: KindInfo = {
  group,
  kind: "ApplicationSet",
  plural: "applicationsets",
  shortNames: ["appset", "appsets"],
};
export const APPLICATION: KindInfo = {
  group,
  kind: "Application",
  plural: "applications",
  shortNames: ["app", "apps"],
};
export const APP_PROJECT: KindInfo = {
  group,
  kind: "AppProject",
  plural: "appprojects",
  shortNames: ["appproj", "appprojs"],
};

export const SECRET_TYPE = "argocd.argoproj.io/secret-type";
export const PART_OF = "app.kubernetes.io/part-of";
