import { CONFIG_MAP, type Kind, SECRET, SERVICE } from "../../model/kinds.ts";

/** An annotation that names another object. */
export interface ReferenceRule {
  readonly annotation: string;
  readonly kind: Kind;
  /** `qualified` is `namespace/name` only. `own` takes that form too, but reads from the Ingress's namespace. */
  readonly form: "bare" | "qualified" | "either" | "own";
  /** Another namespace needs `allow-cross-namespace-resources`. */
  readonly guarded: boolean;
  /** It is read only where this annotation is set too. */
  readonly needs?: string;
  /** The key that it usually reads. */
  readonly key?: string;
  /** What a client meets when the reference fails. */
  readonly effect: string;
  readonly severity?: "warning";
}

const UNAVAILABLE = "ingress-nginx answers 503";

export const REFERENCE_RULES: readonly ReferenceRule[] = [
  {
    annotation: "auth-secret",
    key: "auth",
    kind: SECRET,
    form: "either",
    guarded: true,
    needs: "auth-type",
    effect: UNAVAILABLE,
  },
  {
    annotation: "auth-tls-secret",
    key: "ca.crt",
    kind: SECRET,
    form: "qualified",
    guarded: true,
    effect: "ingress-nginx answers 403 for the whole host",
  },
  {
    annotation: "proxy-ssl-secret",
    key: "ca.crt",
    kind: SECRET,
    form: "qualified",
    guarded: true,
    effect: UNAVAILABLE,
  },
  {
    annotation: "auth-proxy-set-headers",
    kind: CONFIG_MAP,
    form: "qualified",
    guarded: true,
    needs: "auth-url",
    effect: UNAVAILABLE,
  },
  { annotation: "custom-headers", kind: CONFIG_MAP, form: "qualified", guarded: false, effect: UNAVAILABLE },
  { annotation: "fastcgi-params-configmap", kind: CONFIG_MAP, form: "own", guarded: true, effect: UNAVAILABLE },
  {
    annotation: "default-backend",
    kind: SERVICE,
    form: "bare",
    guarded: false,
    effect: "ingress-nginx ignores the annotation",
    severity: "warning",
  },
];
