package cuda4j.tests.api;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;

/** A stream that gives a few bytes at a time, and remembers being closed. */
class TrickleStream extends FilterInputStream {
  boolean closed;

  TrickleStream(String text) {
    super(new ByteArrayInputStream(Ptx.bytes(text)));
  }

  static TrickleStream failing() {
    return new TrickleStream("") {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        throw new IOException("unreadable on purpose");
      }
    };
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return super.read(into, offset, Math.min(length, 7));
  }

  @Override
  public int available() {
    return 0;
  }

  @Override
  public void close() {
    closed = true;
  }
}
