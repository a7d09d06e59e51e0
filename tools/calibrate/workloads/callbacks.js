// Anonymous callbacks on adjacent lines, with very different costs.
const callbacks = [
  (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, 0),
  (text) => JSON.parse(JSON.stringify(text.split(" ").map((word, index) => ({ word, index })))).length,
  (text) => text.replace(/[aeiou]/g, (vowel) => vowel.toUpperCase()).length,
];
const text = "the quick brown fox jumps over the lazy dog ".repeat(20);
let total = 0;
for (let round = 0; round < 3000; round++) for (const callback of callbacks) total += callback(text);
console.log(total);
