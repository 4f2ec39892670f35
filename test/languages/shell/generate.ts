import fc from "fast-check";

export const FILES = { a: "1\n", "b.txt": "2", ".dot": "3\n", "d/x": "4\n", "d/y.txt": "5", "d/e/z": "6\n" };

const one = fc.constantFrom;
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? one(part) : part))).map((texts) => texts.join(""));

// Every path starts at $I or $O, which are always set, and none holds "..": no script can leave its scratch folder.
const source = joined(
  one("$I", '"$I"', '"${I}"'),
  one(
    "/a",
    "/a",
    "/b.txt",
    "/d",
    "/d/.",
    "/d/x",
    "/d/*",
    "/*",
    "/*.txt",
    "/.",
    "",
    "/no",
    "/d/e",
    '/"$n"',
    "/?",
    "/d/",
  ),
);
const inner = one("/a", "/p", "/p", "/p/", "/p/q", "/d", "/d/x", '/"$n"', '/p/"$n"', "/l", "/b.txt");
const made = joined(one("$O", '"$O"'), inner);
const target = fc.oneof(made, one("$O", '"$O"/', "$O/."));
const any = fc.oneof(source, made, one("$O/*", "$O/p/*"));
const word = one("hi", '"$n"', "'$n'", '"${U:-none}"', '"$(basename "$O/$n")"', '"$(cat $I/a)"', "${n%.txt}", "a  b");

const simple = fc.oneof(
  {
    weight: 6,
    arbitrary: joined("cp ", one("", "-r ", "-rL ", "-r -L ", "-a ", "-RH ", "-f ", "-L "), any, " ", target),
  },
  { weight: 3, arbitrary: joined("mkdir ", one("-p ", "-p ", ""), made) },
  joined("mv ", fc.oneof(made, one("$O/p/*")), " ", target),
  joined("ln ", one("-s ", "-sf ", "-sfn "), fc.oneof(source, made, one("a", "p")), " ", target),
  joined("rm ", one("", "-f ", "-rf "), fc.oneof(made, one("$O/*"))),
  joined("cat ", any, one(" > ", " >> "), made),
  joined(one("echo ", "printf %s "), word, one(" > ", " >> "), made),
  joined("cat ", source, " | ", one("tee ", "tr 1 9 > ", "cat > "), made),
  joined("sed s/1/7/ ", any, " > ", made),
  joined("touch ", made),
  joined("n=", one("a", "d", "no", "b.txt")),
  joined("cat ", one("<<E", "<<'E'"), " > ", made, "\nname $n $(cat $I/b.txt)\nE\ntrue"),
  one("true", "false", "set -e", "set +e"),
);
const condition = fc.oneof(
  joined(
    "[ ",
    one("", "! "),
    one("-e ", "-f ", "-d ", "-s ", "-L "),
    fc.oneof(made, one("$I/a", '$I/"$n"', "$I/no")),
    " ]",
  ),
  one('[ "$n" = a ]', '[ -z "$n" ]', "grep -q 1 $I/a", "grep -q 8 $I/a"),
);

const { block } = fc.letrec((tie) => ({
  block: fc.array(tie("command"), { minLength: 1, maxLength: 4 }).map((lines) => lines.join("\n")),
  command: fc.oneof(
    { maxDepth: 2, depthIdentifier: "command" },
    { weight: 9, arbitrary: simple },
    joined("if ", condition, "; then\n", tie("block"), "\nfi"),
    joined("if ", condition, "; then\n", tie("block"), "\nelse\n", tie("block"), "\nfi"),
    joined("for n in ", one("a d no", "d", "b.txt a"), "; do\n", tie("block"), "\ndone"),
    joined("for f in ", one("$I/*", "$I/d/*", "$O/*"), '; do\nn=$(basename "$f")\n', tie("block"), "\ndone"),
    joined(condition, one(" && {\n", " || {\n"), tie("block"), "\n}"),
    joined("(\n", tie("block"), "\n)"),
    joined('case "$n" in\na|*.txt)\n', tie("block"), "\n;;\n*)\n", tie("block"), "\n;;\nesac"),
    simple.map((line) => `n="$n" sh -c '${line.replaceAll("'", "'\\''")}'`),
  ),
}));

/** Scripts that copy from the volume at $I to the emptyDir at $O. */
export const copyScript = joined(one("", "", "set -e\n"), "unset U; n=a\n", one("", "mkdir $O/p\n"), block);
