// Each view keeps its text in a words.ts of its own:
//   export const say = phrases({ slow: ["Rank {0} is slow", "rank {0} 较慢"] });      say("slow", 5)
import { preferences } from "./preferences";

export type Phrase = readonly [english: string, chinese: string];

export function inLanguage(phrase: Phrase, ...values: (string | number)[]): string {
  const pattern = phrase[preferences.value.language === "zh" ? 1 : 0];
  return values.length ? pattern.replace(/\{(\d)\}/g, (_, index: string) => String(values[+index])) : pattern;
}

export function phrases<Key extends string>(table: Record<Key, Phrase>) {
  return (key: Key, ...values: (string | number)[]) => inLanguage(table[key], ...values);
}

/** For words that come from the data: one that the table lacks stands for itself. */
export function vocabulary(table: Record<string, Phrase>) {
  const known = new Map(Object.entries(table));
  return (word: string) => inLanguage(known.get(word) ?? [word, word]);
}
