import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A fixed amount of ordinary Java work, spread over enough of the class library to keep the compilers busy.
 * It prints a checksum. Usage: JvmBench [ROUNDS]
 */
public class JvmBench {
  record Order(int id, String customer, String item, long cents) {}

  private static final Pattern LINE = Pattern.compile("#(\\d+) (\\w+) bought (\\w+) for (\\d+)\\.(\\d\\d)");

  static String writeOrders(Random random) {
    StringBuilder text = new StringBuilder();
    for (int id = 0; id < 4000; id++) {
      text.append(String.format("#%d c%x bought item%d for %d.%02d%n",
          id, random.nextInt(300), random.nextInt(50), random.nextInt(1000), random.nextInt(100)));
    }
    return text.toString();
  }

  static List<Order> parseOrders(String text) {
    List<Order> orders = new ArrayList<>();
    for (Matcher line = LINE.matcher(text); line.find(); ) {
      long cents = Long.parseLong(line.group(4)) * 100 + Long.parseLong(line.group(5));
      orders.add(new Order(Integer.parseInt(line.group(1)), line.group(2), line.group(3), cents));
    }
    return orders;
  }

  static long summarize(List<Order> orders) {
    orders.sort(Comparator.comparing(Order::item).thenComparingLong(Order::cents));
    Map<String, Long> spent = orders.stream()
        .filter(order -> order.cents() > 500)
        .collect(Collectors.groupingBy(Order::customer, TreeMap::new, Collectors.summingLong(Order::cents)));
    return spent.hashCode() + orders.get(0).id();
  }

  static long multiplyMatrices(Random random) {
    int size = 120;
    double[][] matrix = new double[size][];
    for (int row = 0; row < size; row++) matrix[row] = random.doubles(size).toArray();
    double sum = 0;
    for (int row = 0; row < size; row++) {
      for (int column = 0; column < size; column++) {
        for (int k = 0; k < size; k++) sum += matrix[row][k] * matrix[k][column];
      }
    }
    return (long) sum;
  }

  static long factorialDigits(int n) {
    BigInteger product = BigInteger.ONE;
    for (int i = 2; i <= n; i++) product = product.multiply(BigInteger.valueOf(i));
    return product.toString().chars().sum();
  }

  public static void main(String[] args) {
    int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 400;
    Random random = new Random(1);
    long checksum = 0;
    for (int round = 0; round < rounds; round++) {
      checksum = checksum * 31 + summarize(parseOrders(writeOrders(random)));
      checksum += multiplyMatrices(random) + factorialDigits(1500);
    }
    System.out.println(checksum);
  }
}
