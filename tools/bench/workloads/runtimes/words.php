<?php
function create_words($count, $seed) {
  for ($words = []; $count > 0; $count--) $words[] = "w" . ($seed = ($seed * 75 + 74) % 65537) % 5000;
  return $words;
}

function count_words($words) {
  $counts = [];
  foreach ($words as $word) $counts[$word] = ($counts[$word] ?? 0) + 1;
  uasort($counts, fn($a, $b) => $b - $a);
  return $counts;
}

for ($end = microtime(true) + 2; microtime(true) < $end;) count_words(create_words(20000, 1));
