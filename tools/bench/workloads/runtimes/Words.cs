using System;
using System.Collections.Generic;
using System.Linq;

class Words {
  static List<string> CreateWords(int count, int seed) =>
    Enumerable.Range(0, count).Select(_ => "w" + (seed = (seed * 75 + 74) % 65537) % 5000).ToList();

  static List<KeyValuePair<string, int>> CountWords(List<string> words) =>
    words.CountBy(word => word).OrderByDescending(entry => entry.Value).ToList();

  static void Main() {
    for (var end = DateTime.UtcNow.AddSeconds(2); DateTime.UtcNow < end;) CountWords(CreateWords(20000, 1));
  }
}
