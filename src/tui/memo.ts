/** Remembers the last result for as long as the arguments stay the same, since each key draws its view anew. */
export function memoLast<Arguments extends readonly unknown[], Result>(
  compute: (...values: Arguments) => Result,
): (...values: Arguments) => Result {
  let last: { values: Arguments; result: Result } | undefined;
  return (...values) => {
    if (!last?.values.every((value, index) => value === values[index])) last = { values, result: compute(...values) };
    return last.result;
  };
}
