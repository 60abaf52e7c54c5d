// A Java workload: counts and ranks random words with streams, regular expressions and collections.
//
// Usage: java Words.java CPU_SECONDS
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class Words {
  static long cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toSeconds();
  }

  public static void main(String[] arguments) {
    var random = new Random(1);
    var word = Pattern.compile("([a-z]|\\d\\d)+");
    while (cpuSeconds() < Long.parseLong(arguments[0])) {
      String text = Stream.generate(() -> Integer.toString(random.nextInt(50000), 36))
          .limit(20000)
          .collect(Collectors.joining(" "));
      word.matcher(text).results()
          .collect(Collectors.groupingBy(match -> match.group(), TreeMap::new, Collectors.counting()))
          .entrySet().stream()
          .sorted(Map.Entry.comparingByValue())
          .forEach(entry -> System.out.printf("%8d %s%n", entry.getValue(), entry.getKey()));
    }
  }
}
