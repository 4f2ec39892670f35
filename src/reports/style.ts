import { styleText } from "node:util";

export type Tone = Extract<Parameters<typeof styleText>[0], string>;
export type Paint = (tone: Tone, text: string) => string;

export function painter(colour: boolean): Paint {
  return colour ? (tone, text): string => styleText(tone, text, { validateStream: false }) : (_, text): string => text;
}

export const STATUS_SYMBOL = { ok: "✓", broken: "✗", effect: "·", unknown: "?" } as const;

export function indented(text: string, prefix: string): string {
  return text.replace(/\n$/, "").replace(/^/gm, prefix);
}
