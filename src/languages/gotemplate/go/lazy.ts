import { once } from "../../../model/collections.ts";

// Few templates need these libraries, and loading them at import would slow every start. Runs are synchronous, so
// `import()` cannot serve; the bundler turns each `require` into a part of the bundle that runs on first use.

type DecimalClass = typeof import("decimal.js").Decimal;

export const Decimal = once((): DecimalClass => (require("decimal.js") as DecimalClass).clone({ precision: 1000 }));
export const re2 = once((): typeof import("re2js") => require("re2js"));
export const toml = once((): typeof import("smol-toml") => require("smol-toml"));
export const crypto = once((): typeof import("node:crypto") => require("node:crypto"));
