import java.util.*;

public class Words {
  static List<String> createWords(int count, int seed) {
    List<String> words = new ArrayList<>();
    while (words.size() < count) words.add("w" + (seed = (seed * 75 + 74) % 65537) % 5000);
    return words;
  }

  static List<Map.Entry<String, Integer>> countWords(List<String> words) {
    Map<String, Integer> counts = new HashMap<>();
    for (String word : words) counts.merge(word, 1, Integer::sum);
    return counts.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList();
  }

  public static void main(String[] args) {
    for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end; ) countWords(createWords(20000, 1));
  }
}
