import { expect, it } from "vitest";
import { cluesIn, lastWords } from "../../src/containers/log-lines.ts";

const LINES = {
  missing: [
    "x.erb:1:in `read': No such file or directory @ rb_sysopen - /a/b (Errno::ENOENT)",
    "fatal: open /a/b: no such file or directory",
    "FileNotFoundError: [Errno 2] No such file or directory: '/a/b'",
    "Error: ENOENT: no such file or directory, open '/a/b'",
    "java.io.FileNotFoundException: /a/b (No such file or directory)",
    "java.nio.file.NoSuchFileException: /a/b",
    'nginx: [emerg] open() "/a/b" failed (2: No such file or directory)',
    'nginx: [emerg] cannot load certificate "/a/b": BIO_new_file() failed',
    "cat: /a/b: No such file or directory",
    "cp: cannot stat '/a/b': No such file or directory",
    "cat: can't open '/a/b': No such file or directory",
    "sh: 1: cannot open /a/b: No such file",
    "System.IO.FileNotFoundException: Could not find file '/a/b'.",
    'FATAL:  could not load server certificate file "/a/b": No such file or directory',
  ],
  folder: [
    "Is a directory @ io_fread - /a/b (Errno::EISDIR)",
    "read /a/b: is a directory",
    "IsADirectoryError: [Errno 21] Is a directory: '/a/b'",
    "java.io.FileNotFoundException: /a/b (Is a directory)",
    'pread() "/a/b" failed (21: Is a directory)',
  ],
  denied: [
    "Permission denied @ rb_sysopen - /a/b (Errno::EACCES)",
    "open /a/b: permission denied",
    "PermissionError: [Errno 13] Permission denied: '/a/b'",
    "Error: EACCES: permission denied, open '/a/b'",
    "java.nio.file.AccessDeniedException: /a/b",
    "Access to the path '/a/b' is denied.",
  ],
  "too-open": ['FATAL:  private key file "/a/b" has group or world access'],
  unset: [
    'key not found: "DB_URL" (KeyError)',
    "KeyError: 'DB_URL'",
    "Could not resolve placeholder 'DB_URL' in value",
    "run.sh: line 3: DB_URL: unbound variable",
    "sh: 1: DB_URL: parameter not set",
    "DB_URL must be provided",
    "DB_URL: NotPresent",
  ],
};

it.each(Object.entries(LINES).flatMap(([kind, lines]) => lines.map((line) => [kind, line])))(
  "reads %s in %s, also inside JSON and colours",
  (kind, line) => {
    for (const text of [line, JSON.stringify({ level: "error", msg: line }), `\u001b[31m${line}\u001b[0m\r`]) {
      const name = kind === "unset" ? "DB_URL" : "/a/b";
      expect(cluesIn(`starting\n${text}\n`)).toEqual([{ kind, name, line: 1, isFinal: true }]);
    }
  },
);

it.each(["Error: No such file or directory (os error 2)", "Error: EISDIR: illegal operation on a directory, read"])(
  "takes no word for a path in %s",
  (line) => expect(cluesIn(line)).toMatchObject([{ name: undefined }]),
);

it.each([
  "level=info open /a/b: no such file or directory",
  "open /a/b: no such file or directory, using defaults",
  `open /a/b: no such file or directory\n${"serving\n".repeat(8)}`,
])("a harmless or early line is not final: %j", (log) => expect(cluesIn(log)).toMatchObject([{ isFinal: false }]));

it("a log's last words are not its stack frames", () => {
  const log = "up\npanic: no\n\ngoroutine 1 [running]:\nmain.(*T).run(...)\n\t/a.go:1\ncreated by main.go\n";
  expect(lastWords(log, 1)).toEqual([[1, "panic: no"]]);
  expect(lastWords("  a\n  b\n", 1)).toEqual([[1, "  b"]]);
});
