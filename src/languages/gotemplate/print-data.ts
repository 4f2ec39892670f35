import type { Data } from "../../model/data.ts";
import { hidden, known, unknown, type Value } from "../../model/value.ts";
import { FunctionError } from "./go/failure.ts";
import { encodeJson } from "./go/json-encode.ts";
import { observe } from "./go/marks.ts";
import { formatValue } from "./go/printf.ts";
import { fromData, type GoValue } from "./go/values.ts";
import { LimitError, withStepLimit } from "./limits.ts";

/** Go's `%v`. */
export function formatGo(data: Data): Value {
  return print(data, formatValue);
}

/** Go's `json.Marshal`: keys are sorted, and `<`, `>` and `&` are escaped. */
export function marshalGoJson(data: Data): Value {
  return print(data, encodeJson);
}

function print(data: Data, write: (value: GoValue) => string): Value {
  try {
    const printed = withStepLimit(() => observe(() => write(fromData(data))));
    if (printed.unknown) return unknown(printed.unknown.reason, printed.secret);
    return printed.secret ? hidden(printed.result) : known(printed.result);
  } catch (thrown) {
    if (thrown instanceof LimitError) return unknown(`the value passes the limit of ${thrown.message}`);
    if (thrown instanceof FunctionError) return unknown("the value has no JSON form");
    throw thrown;
  }
}
