package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.sharing.ExternalMemory;
import com.ibm.cuda.texture.ArrayRegion;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.SparseTiles;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.vmm.PhysicalMemory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Arrays over memory that is not their own. */
class BackingTest extends WithTextures {
  private static final ArrayShape SPARSE =
      ArrayShape.of(TexelFormat.FLOAT32, 300, 256).withSparseTiles();
  private static final ArrayShape PICTURE = ArrayShape.of(TexelFormat.FLOAT32, 64, 32);
  private static final long POOL_BYTES = 2 << 20;

  private PhysicalMemory pool(DeviceFeature needed) throws CudaException {
    assumeTrue(device.has(needed), "needs " + needed);
    return own(new PhysicalMemory(device, POOL_BYTES, PhysicalMemory.Option.TILE_POOL));
  }

  private PhysicalMemory sparsePool() throws CudaException {
    return pool(DeviceFeature.SPARSE_CUDA_ARRAY_SUPPORTED);
  }

  @Test
  void tilesShareMemoryAndLoseIt() throws Exception {
    PhysicalMemory pool = sparsePool();
    CudaArray array = array(SPARSE);
    SparseTiles tiles = array.getTiles();
    assertEquals(
        List.of(128, 128, 1), List.of(tiles.getWidth(), tiles.getHeight(), tiles.getDepth()));
    ArrayRegion first = array.region(0, 0, 0, 128, 128, 1);
    tiles.map(first, pool, SparseTiles.BYTES, stream);
    // Two tiles, of which the second is cut off by the edge and has the memory of the first.
    tiles.map(array.region(128, 128, 0, 172, 128, 1), pool, 0, stream);
    pool.close();
    stream.synchronize();
    first.copyFrom(counting(128 * 128));

    var texture = texture(array, NEAREST);
    assertEquals(131, sample(texture, Read.PLANE, 2, 1)[0]);
    assertEquals(131, sample(texture, Read.PLANE, 258, 129)[0]);
    assertEquals(0, sample(texture, Read.PLANE, 130, 1)[0]);
    tiles.unmap(first, stream);
    stream.synchronize();
    assertEquals(0, sample(texture, Read.PLANE, 2, 1)[0]);
    assertEquals(131, sample(texture, Read.PLANE, 258, 129)[0]);
  }

  @Test
  void layersAndVolumesHaveTiles() throws Exception {
    PhysicalMemory pool = sparsePool();
    for (ArrayShape shape :
        List.of(
            SPARSE.withLayers(3),
            ArrayShape.of(TexelFormat.FLOAT32, 64, 40, 32).withSparseTiles())) {
      CudaArray array = array(shape);
      array.getTiles().map(array, pool, 0, stream);
      stream.synchronize();
      ArrayTest.assertKeepsBytes(array);
    }
  }

  @Test
  void smallLevelsShareATail() throws Exception {
    PhysicalMemory pool = sparsePool();
    CudaArray array =
        array(ArrayShape.of(TexelFormat.FLOAT32, 256, 256).withLevels(9).withSparseTiles());
    SparseTiles tiles = array.getTiles();
    assertEquals(List.of(2, 1), List.of(tiles.getTailLevel(), tiles.getTailCount()));
    tiles.map(array.getLevel(1), pool, 0, stream);
    tiles.mapTail(0, pool, SparseTiles.BYTES, stream);
    stream.synchronize();
    array.getLevel(1).copyFrom(counting(128 * 128));
    array.getLevel(8).copyFrom(new float[] {8});

    var texture = texture(array, NORMALIZED);
    assertEquals(0, sample(texture, Read.LEVEL, 0, 0, 0)[0]);
    assertEquals(1, sample(texture, Read.LEVEL, 0, 0, 1)[0]);
    assertEquals(8, sample(texture, Read.LEVEL, 0, 0, 8)[0]);
    tiles.unmapTail(0, stream);
    stream.synchronize();
    assertEquals(0, sample(texture, Read.LEVEL, 0, 0, 8)[0]);
    assertIllegal(() -> tiles.unmap(array.getLevel(2), stream), "before 2");
    assertThrows(IndexOutOfBoundsException.class, () -> tiles.unmapTail(1, stream));
  }

  @Test
  void whatIsNotTilesInAPoolIsRefused() throws Exception {
    PhysicalMemory pool = sparsePool();
    CudaArray array = array(SPARSE);
    SparseTiles tiles = array.getTiles();
    assertIllegal(
        () -> tiles.map(array.region(0, 0, 0, 100, 128, 1), pool, 0, stream), "128 x 128 x 1");
    assertIllegal(() -> tiles.map(array(SPARSE), pool, 0, stream), "this array");
    assertIllegal(() -> tiles.map(array, pool, 512, stream), 65536);
    assertIllegal(
        () -> tiles.map(array, own(new PhysicalMemory(device, POOL_BYTES)), 0, stream),
        "TILE_POOL");
    assertRefused(
        IndexOutOfBoundsException.class,
        () -> tiles.map(array, pool, POOL_BYTES - 65536, stream),
        6 * 65536);
    assertRefused(
        IllegalStateException.class,
        () -> CudaGraph.capture(device, queue -> tiles.unmap(array, queue)),
        "captured");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void arraysOverOnePoolShareItsBytes(int levels) throws Exception {
    PhysicalMemory pool = pool(DeviceFeature.DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED);
    ArrayShape shape = PICTURE.withLevels(levels);
    CudaArray.MemoryNeeds needs = CudaArray.getMemoryNeeds(device, shape);
    assertTrue(needs.bytes() >= 4 * 64 * 32, needs::toString);
    CudaArray first = own(CudaArray.over(pool, needs.alignment(), shape));
    CudaArray second = own(CudaArray.over(pool, needs.alignment(), shape));
    assertThrows(IndexOutOfBoundsException.class, () -> CudaArray.over(pool, POOL_BYTES, shape));
    pool.close();

    first.copyFrom(counting(64 * 32));
    assertEquals(
        1 + 32 + 16 * 64, sample(texture(second, NORMALIZED), Read.LEVEL, 0.5f, 0.5f, 0)[0]);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  @NeedsGpu("imports memory as if from Vulkan")
  void externalMemoryHoldsAnImage(int levels) throws Exception {
    var exported = own(new PhysicalMemory(device, POOL_BYTES, PhysicalMemory.Option.SHAREABLE));
    var memory = own(new ExternalMemory(device, own(exported.toDescriptor()), POOL_BYTES, false));
    ArrayShape shape = PICTURE.withLevels(levels);
    CudaArray image = own(CudaArray.over(memory, 0, shape));
    CudaBuffer bytes = own(memory.map(0, POOL_BYTES));
    assertThrows(
        IndexOutOfBoundsException.class, () -> CudaArray.over(memory, POOL_BYTES - 4096, shape));
    memory.close();

    bytes.fillFloat(7, POOL_BYTES / 4);
    assertEquals(shape, image.getShape());
    assertEquals(7, sample(texture(image, NORMALIZED), Read.LEVEL, 0.5f, 0.5f, 0)[0]);
    ArrayTest.assertKeepsBytes(image.getLevel(levels - 1));
  }

  @Test
  void otherArraysHaveNoTiles() {
    assertRefused(UnsupportedOperationException.class, () -> array(PICTURE).getTiles(), "sparse");
    assertIllegal(() -> ArrayShape.of(TexelFormat.FLOAT32, 4096).withSparseTiles(), "two or three");
    assertIllegal(() -> CudaArray.getMemoryNeeds(device, SPARSE), "sparse");
  }

  @Test
  void aDeviceWithoutThemSaysWhatIsNeeded() throws Exception {
    assumeTrue(device.isCpu(), "GPUs have them");
    assertUnsupported(() -> array(SPARSE), "SPARSE_CUDA_ARRAY_SUPPORTED");
    assertUnsupported(
        () -> CudaArray.getMemoryNeeds(device, PICTURE), "DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED");
  }
}
