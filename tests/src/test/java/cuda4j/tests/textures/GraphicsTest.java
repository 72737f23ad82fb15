package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.GraphicsResource;
import com.ibm.cuda.texture.GraphicsResource.Usage;
import com.ibm.cuda.texture.SurfaceObject;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;

/** OpenGL and CUDA see each other's changes. */
class GraphicsTest extends WithTextures {
  private static final int ARRAY_BUFFER = 0x8892;
  private static final int DYNAMIC_DRAW = 0x88e8;
  private static final int TEXTURE_2D = 0x0de1;
  private static final int R32F = 0x822e;
  private static final int RED = 0x1903;
  private static final int FLOAT = 0x1406;

  @Test
  void withoutAContextNothingCanBeShared() throws Exception {
    assertFalse(GraphicsResource.isAvailable(device));
    assertRefused(
        CudaException.class,
        () -> GraphicsResource.ofGlBuffer(device, 1),
        "buffer 1",
        "OpenGL context");
    assertRefused(
        CudaException.class,
        () -> GraphicsResource.ofGlImage(device, 2, TEXTURE_2D),
        "image 2",
        "OpenGL context");
  }

  @Test
  @NeedsGpu("runs OpenGL")
  @EnabledForJreRange(minVersion = 22, disabledReason = "the foreign-function API needs Java 22")
  void aBufferGoesThereAndBack() throws Exception {
    try (var gl = new OpenGl(device)) {
      int name = gl.generate("glGenBuffers");
      gl.call("glBindBuffer", ARRAY_BUFFER, name);
      gl.scratch.asFloatBuffer().put(counting(8));
      gl.call("glBufferData", ARRAY_BUFFER, 32, gl.scratchAddress, DYNAMIC_DRAW);
      assertThrows(CudaException.class, () -> GraphicsResource.ofGlBuffer(device, name + 100));

      try (var resource = GraphicsResource.ofGlBuffer(device, name)) {
        assertThrows(CudaException.class, () -> resource.mapArray(stream, Usage.READ_ONLY));
        CudaBuffer mapped = resource.mapBuffer(stream, Usage.READ_WRITE);
        assertEquals(32, mapped.getLength());
        assertArrayEquals(counting(8), floatsOf(mapped, 8));
        assertRefused(
            CudaException.class, () -> resource.mapBuffer(stream, Usage.READ_ONLY), "still in use");
        assertRefused(
            IllegalStateException.class,
            () -> CudaGraph.capture(device, queue -> queue.fillFloat(mapped, 0)),
            "graph");
        other.fillFloat(mapped.atOffset(16), 9);
        mapped.close();
        assertClosed(() -> stream.fillFloat(mapped, 0));
      }
      gl.call("glGetBufferSubData", ARRAY_BUFFER, 0, 32, gl.scratchAddress);
      assertScratch(gl, 1, 2, 3, 4, 9, 9, 9, 9);
    }
  }

  @Test
  @NeedsGpu("runs OpenGL")
  @EnabledForJreRange(minVersion = 22, disabledReason = "the foreign-function API needs Java 22")
  void anImageIsSampledAndOneOfItsLevelsWritten() throws Exception {
    try (var gl = new OpenGl(device)) {
      int name = gl.generate("glGenTextures");
      gl.call("glBindTexture", TEXTURE_2D, name);
      gl.call("glTexStorage2D", TEXTURE_2D, 3, R32F, 4, 2);
      gl.scratch.asFloatBuffer().put(counting(8));
      gl.call("glTexSubImage2D", TEXTURE_2D, 0, 0, 0, 4, 2, RED, FLOAT, gl.scratchAddress);

      try (var resource = GraphicsResource.ofGlImage(device, name, TEXTURE_2D)) {
        try (CudaArray whole = resource.mapArray(stream, Usage.READ_ONLY);
            var texture = TextureObject.of(whole, NORMALIZED)) {
          stream.synchronize();
          assertEquals(7, sample(texture, Read.LEVEL, 0.6f, 0.75f, 0)[0]);
          assertEquals(3, whole.getShape().getLevels());
        }
        assertThrows(CudaException.class, () -> resource.mapArray(stream, Usage.READ_ONLY, 0, 5));
        var from = texture(array(ArrayShape.of(TexelFormat.FLOAT32, 2), 5, 6), NEAREST);
        try (CudaArray level = resource.mapArray(stream, Usage.WRITE_DISCARD, 0, 1);
            var surface = SurfaceObject.of(level)) {
          kernel("scaleRow").launch(new CudaGrid(2, 1).withStream(stream), 2f, from, surface);
        }
      }
      gl.call("glGetTexImage", TEXTURE_2D, 1, RED, FLOAT, gl.scratchAddress);
      assertScratch(gl, 10, 12);
    }
  }

  private static void assertScratch(OpenGl gl, float... expected) {
    float[] found = new float[expected.length];
    gl.scratch.asFloatBuffer().get(found);
    assertArrayEquals(expected, found);
  }
}
