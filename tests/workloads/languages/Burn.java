public class Burn {
  static long sink;

  static long count(int n) {
    long sum = sink;
    for (int i = 0; i < n; i++) sum = sum * 31 + i;
    return sum;
  }

  static void till() {
    for (int i = 0; i < 100; i++) sink += count(300);
  }

  public static void main(String[] arguments) {
    for (long end = System.nanoTime() + 3_000_000_000L; System.nanoTime() < end; ) till();
  }
}
