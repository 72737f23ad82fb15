package cuda4j.benchmarks.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A Markdown table that also reads well in a terminal. */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  Table(String... headings) {
    rows.add(List.of(headings));
  }

  /** Adds a row, unless none of its numbers was measured. */
  Table row(String name, double... numbers) {
    if (!Arrays.stream(numbers).allMatch(Double::isNaN)) {
      var cells = new ArrayList<>(List.of(name));
      Arrays.stream(numbers).mapToObj(Table::format).forEach(cells::add);
      rows.add(cells);
    }
    return this;
  }

  /** Three significant digits, at most two of them decimals. */
  static String format(double number) {
    int decimals = Math.abs(number) >= 100 ? 0 : Math.abs(number) >= 10 ? 1 : 2;
    return Double.isNaN(number) ? "" : String.format(Locale.ROOT, "%,." + decimals + "f", number);
  }

  /** Is empty if there are no rows. */
  @Override
  public String toString() {
    if (rows.size() == 1) {
      return "";
    }
    var lines = new ArrayList<>(rows.stream().map(this::line).toList());
    lines.add(
        1, line(columns().mapToObj(i -> "-".repeat(width(i) - 1) + (i > 0 ? ":" : "-")).toList()));
    return String.join("", lines);
  }

  private String line(List<String> cells) {
    return columns()
        .mapToObj(i -> String.format((i > 0 ? "%" : "%-") + width(i) + "s", cells.get(i)))
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private IntStream columns() {
    return IntStream.range(0, rows.get(0).size());
  }

  private int width(int column) {
    return rows.stream().mapToInt(row -> row.get(column).length()).reduce(3, Math::max);
  }
}
