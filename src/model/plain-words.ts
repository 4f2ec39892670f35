// Tells words that a person wrote from words that a generator made. Between the two lie words that are neither.

/** `parseX509Cert` is `parse`, `X`, `509`, `Cert`. */
const SYLLABLE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const WORD = /[A-Za-z0-9]+/g;
/** `8080`, `500Mi`, `1h30m`, `v1beta1`, `sha256`, `k8s`, `b64enc`, and the middle of a timestamp. */
const PLAIN_WITH_DIGITS =
  /^(?:\d+[A-Za-z]{0,3}|(?:\d+[hms])+|v\d+(?:alpha|beta)\d+|\d\dT\d\d|(?=.{2,9}$)(?:[a-z]+\d+[a-z]{0,3}|[A-Z]+\d+[A-Z]?))$/;
const IMAGE_DIGEST = /@sha256:[0-9a-f]{64}/;
/** Names, paths and addresses join their words with other signs. */
const PASSWORD_SIGNS = /[A-Za-z0-9][!#$%^&*~+]+[A-Za-z0-9]|[A-Za-z0-9]@.{0,64}[!#$%^&*]|\d[!#$^&*]/;

const syllablesIn = (word: string): number => word.match(SYLLABLE)?.length ?? 0;

function isPlainWord(word: string): boolean {
  if (/\d/.test(word)) return PLAIN_WITH_DIGITS.test(word);
  const syllables = syllablesIn(word);
  return (syllables <= 2 || word.length / syllables >= 3) && !/[a-z]{21}|[A-Z]{21}|[b-df-hj-np-tv-xz]{7}/.test(word);
}

/** Whether a text is made of ordinary words and numbers: `db.shop.svc:5432`, but not `Summer2024` or `pa$$word`. */
export function isPlain(text: string): boolean {
  return !PASSWORD_SIGNS.test(text) && (text.replace(IMAGE_DIGEST, "").match(WORD) ?? []).every(isPlainWord);
}

/** Whether a run of letters and digits is too long and too mixed to be a word, an identifier or a pod's suffix. */
export function looksRandom(word: string): boolean {
  if (word.length < 12 || /^(?:\d+|0x[0-9a-f]+|\d{8}T\d{6}Z?)$/.test(word)) return false;
  if (/^[0-9a-f]+$/.test(word)) return word.length >= 20;
  const syllables = syllablesIn(word);
  if (syllables >= 5 && word.length / syllables < 2.9) return true;
  const vowels = word.match(/[aeiouy]/gi)?.length ?? 0;
  return word.length >= 16 && (vowels / word.length < 0.22 || /^(?=.*\d)[A-Z0-9]{20,}$/.test(word));
}
