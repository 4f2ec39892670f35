import { re2 } from "../../languages/gotemplate/go/lazy.ts";
import { messageOf } from "../../model/user-error.ts";

export interface GoRegexp {
  test(text: string): boolean;
  /** Go's `ReplaceAllString`. */
  replaceAll(text: string, replacement: string): string;
}

export function compileRegexp(source: string): GoRegexp | { error: string } {
  try {
    const pattern = re2().RE2JS.compile(source);
    return {
      test: (text) => pattern.matcher(text).find(),
      replaceAll: (text, replacement) => {
        const matcher = pattern.matcher(text);
        const group = (name: string): string => {
          const index = /^\d+$/.test(name) ? Number(name) : pattern.namedGroups()[name];
          return (typeof index === "number" && index <= pattern.groupCount() && matcher.group(index)) || "";
        };
        let result = "";
        let end = -1;
        while (matcher.find()) {
          if (matcher.end() === end) continue; // Go skips an empty match that touches the one before
          result += text.slice(Math.max(end, 0), matcher.start());
          result += replacement.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) =>
            (bare ?? braced) === undefined ? "$" : group(bare ?? braced ?? ""),
          );
          end = matcher.end();
        }
        return result + text.slice(Math.max(end, 0));
      },
    };
  } catch (thrown) {
    return { error: messageOf(thrown) };
  }
}

export function matchesRegexp(source: string, text: string): boolean {
  const regexp = compileRegexp(source);
  return "test" in regexp && regexp.test(text);
}
