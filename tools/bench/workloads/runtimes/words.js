// Counts and sorts generated words for two seconds. The other programs here do the same.
function createWords(count, seed) {
  const words = [];
  for (let index = 0; index < count; index++) {
    seed = (seed * 75 + 74) % 65537;
    words.push(`w${seed % 5000}`);
  }
  return words;
}

function countWords(words) {
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

for (let round = 0, end = Date.now() + 2000; Date.now() < end; round++) countWords(createWords(20000, round));
