import type { FieldPath } from "../../../model/field-path.ts";
import { defineKind } from "./define-kind.ts";

const group = "argoproj.io";

export const APPLICATION_SET = defineKind(group, "ApplicationSet", "appset", "appsets");
export const APPLICATION = defineKind(group, "Application", "app", "apps");
export const APP_PROJECT = defineKind(group, "AppProject", "appproj", "appprojs");

export const SECRET_TYPE = "argocd.argoproj.io/secret-type";
export const SECRET_TYPE_FIELD: FieldPath = ["metadata", "labels", SECRET_TYPE];
export const PART_OF = "app.kubernetes.io/part-of";
