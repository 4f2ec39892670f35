export { escapeGoAction } from "./advice/advice.ts";
export { defineFunction, defineInputFunction, Located, unknownFunction } from "./functions/custom.ts";
export type { Functions, TemplateFunction } from "./functions/define.ts";
export { type FunctionSet, functionSet } from "./functions/function-set.ts";
export { helmFunctions } from "./functions/helm.ts";
export { FunctionError } from "./go/failure.ts";
export { renderWithSprig } from "./library.ts";
export { type GoTemplateOptions, type MissingKey, parseGoOptions } from "./options.ts";
export { type GoTrace, type NoValue, renderGoTemplate } from "./render.ts";
