package cuda4j.examples;

import java.awt.Color;
import java.awt.RenderingHints;
import java.awt.color.ColorSpace;
import java.awt.geom.Ellipse2D;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;

/** A picture in the form that the kernels take: one ARGB {@code int} a pixel, row after row. */
@SuppressWarnings("ArrayRecordComponent") // The array goes to the device as it is.
public record Picture(int width, int height, int[] argb) {
  /** Converts an image of any kind. */
  public static Picture of(BufferedImage image) {
    int width = image.getWidth();
    int height = image.getHeight();
    ColorModel model = image.getColorModel();
    if (model.getColorSpace().getType() != ColorSpace.TYPE_GRAY) {
      return new Picture(width, height, image.getRGB(0, 0, width, height, null, 0, width));
    }

    // getRGB would take grey samples for linear light and brighten them.
    int[] argb = new int[width * height];
    int[] samples = new int[model.getNumComponents()];
    float white = (1 << model.getComponentSize(0)) - 1;
    for (int i = 0; i < argb.length; i++) {
      image.getRaster().getPixel(i % width, i / width, samples);
      int grey = Math.round(samples[0] * 255 / white);
      int alpha = model.hasAlpha() ? Math.round(samples[1] * 255 / white) : 255;
      argb[i] = (alpha << 24) | (grey * 0x010101);
    }
    return new Picture(width, height, argb);
  }

  /** Draws a spiral of seeds in 1920 by 1080 pixels. */
  public static Picture sunflower() {
    var image = new BufferedImage(1920, 1080, BufferedImage.TYPE_INT_RGB);
    var pen = image.createGraphics();
    pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    pen.translate(image.getWidth() / 2, image.getHeight() / 2);
    for (int seed = 1; seed < 1000; seed++) {
      double distance = 36 * Math.sqrt(seed);
      double size = 24 + distance / 36;
      pen.rotate(Math.PI * (3 - Math.sqrt(5)));
      pen.setColor(Color.getHSBColor(0.16f - seed / 6000f, 0.8f, 1));
      pen.fill(new Ellipse2D.Double(distance - size / 2, -size / 2, size, size));
    }
    pen.dispose();
    return of(image);
  }

  @Override
  public String toString() {
    return width + " x " + height + " pixels";
  }
}
