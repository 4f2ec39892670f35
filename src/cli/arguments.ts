import type { Command, Option } from "commander";

/** The option that a word names, in any of the program's commands. */
export function optionNamed(program: Command, word: string | undefined): Option | undefined {
  const options = program.commands.flatMap((command) => command.options);
  return word === undefined ? undefined : options.find(({ short, long }) => word === short || word === long);
}

/** The indexes of the words that are neither a flag nor a flag's value. */
export function operandsAmong(program: Command, words: readonly string[]): number[] {
  return [...words.keys()].filter(
    (index) => !words[index]?.startsWith("-") && !optionNamed(program, words[index - 1])?.required,
  );
}

/** Takes kubectl's ways: `-o=json`, and flags before the command. With no command at all, it is the doctor. */
export function normalised(program: Command, typed: readonly string[]): string[] {
  const words = typed.flatMap((word, index) =>
    /^-[a-z]=/.test(word) && !optionNamed(program, typed[index - 1])?.required
      ? [word.slice(0, 2), word.slice(3)]
      : word,
  );
  const [first] = operandsAmong(program, words);
  if (first !== undefined) return [...words.slice(first, first + 1), ...words.toSpliced(first, 1)];
  return words.some((word) => /^(?:-h|--help|-V|--version)$/.test(word)) ? words : ["doctor", ...words];
}
