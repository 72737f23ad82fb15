package cuda4j.benchmarks.report;

import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;

/** Draws the rates of array copies as SVG: a panel for each direction, a line for each way. */
final class Chart {
  private static final int PANEL_WIDTH = 330;
  private static final int PANEL_HEIGHT = 200;
  private static final int MARGIN = 50;
  private static final int TICK = 10;

  private final StringBuilder svg = new StringBuilder();
  private final Figures figures;
  private final List<Integer> sizes;
  private final int top;

  Chart(Figures figures) {
    this.figures = figures;
    sizes = figures.numbersAfter("CopyBenchmark.");
    double fastest =
        sizes.stream()
            .flatMap(size -> Tables.DIRECTIONS.stream().map(way -> figures.limit(way, size)))
            .reduce(1.0, Math::max);
    top = TICK * (int) Math.ceil(fastest / TICK);

    int width = 2 * PANEL_WIDTH + 3 * MARGIN + 30;
    int height = PANEL_HEIGHT + 2 * MARGIN + 15;
    add("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'", width, height);
    add(" font-family='sans-serif' font-size='12' text-anchor='middle' fill='#333'>");
    add("<title>Rates of copying a Java array, in GB/s</title>");
    add("<rect width='100%%' height='100%%' fill='white'/>");
    for (int i = 0; i < Tables.DIRECTIONS.size(); i++) {
      add(
          "<g transform='translate(%d %d)'>",
          MARGIN + i * (PANEL_WIDTH + MARGIN + 15), MARGIN - 10);
      panel(Tables.DIRECTIONS.get(i));
      add("</g>");
    }
    add("</svg>");
  }

  private void panel(String direction) {
    add(
        "<text x='%d' y='-16' font-size='14'>float[] %s, GB/s</text>",
        PANEL_WIDTH / 2, Tables.inWords(direction));
    for (int rate = 0; rate <= top; rate += TICK) {
      add("<path d='M0 %.1fH%d' stroke='#e4e4e4'/>", y(rate), PANEL_WIDTH);
      add("<text x='-8' y='%.1f' text-anchor='end'>%d</text>", y(rate) + 4, rate);
    }
    for (int i = 0; i < sizes.size(); i++) {
      add(
          "<text x='%.1f' y='%d'>%s</text>",
          x(i), PANEL_HEIGHT + 18, Figures.sizeName(sizes.get(i)));
    }
    line(0, "cuda4j", "#1565c0", size -> figures.copyRate(direction, size, "array"));
    line(1, "JCuda", "#d9730d", size -> figures.copyRate(direction, size, "JCudaArray"));
    line(2, "pinned, from C", "#8a8a8a", size -> figures.limit(direction, size));
  }

  private void line(int place, String name, String colour, IntToDoubleFunction rate) {
    var points = new StringBuilder();
    for (int i = 0; i < sizes.size(); i++) {
      double y = y(rate.applyAsDouble(sizes.get(i)));
      points.append(String.format(Locale.ROOT, "%.1f,%.1f ", x(i), y));
      add("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x(i), y, colour);
    }
    add(
        "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>",
        points.toString().strip(), colour);
    int left = 20 + 90 * place;
    add("<path d='M%d %dh16' stroke='%s' stroke-width='3'/>", left, PANEL_HEIGHT + 44, colour);
    add("<text x='%d' y='%d' text-anchor='start'>%s</text>", left + 22, PANEL_HEIGHT + 48, name);
  }

  private double x(int index) {
    return (index + 0.5) * PANEL_WIDTH / sizes.size();
  }

  private double y(double rate) {
    return PANEL_HEIGHT * (1 - rate / top);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  @Override
  public String toString() {
    return svg.toString();
  }
}
