package com.ibm.cuda.compiler;

import com.ibm.cuda.internal.Flight;
import com.ibm.cuda.internal.NativeLibrary;
import com.ibm.cuda.internal.Settings;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way into the native compiler. */
final class NativeCompiler {
  private static final String[] NO_STRINGS = {};

  private NativeCompiler() {}

  static CudaToolkit toolkit() throws MissingToolkitException {
    return findToolkit(toolkitSetting());
  }

  /**
   * Compiles for the options' architecture, or if they have none for a device with {@code
   * capability}.
   */
  static CompiledCode compile(
      Includes includes,
      List<String> nameExpressions,
      CompileOptions options,
      CodeFormat format,
      int capability)
      throws CompileException {
    CompileOptions.Values values = options.values;
    List<String> localFolders = new ArrayList<>();
    for (Path folder : values.includePaths) {
      if (folder.getFileSystem().equals(FileSystems.getDefault())) {
        localFolders.add(folder.toString());
      }
    }
    Object flight = Flight.beginCompilation();
    CompiledCode code =
        compileUnit(
                toolkitSetting(),
                CacheSettings.folder(options),
                CacheSettings.maxBytes(),
                includes,
                includes.source.getName(),
                includes.source.headers.keySet().toArray(NO_STRINGS),
                format.name(),
                values.architecture == null ? null : values.architecture.suffix,
                capability,
                localFolders.toArray(NO_STRINGS),
                values.compilerFlags().toArray(NO_STRINGS),
                nameExpressions.toArray(NO_STRINGS),
                values.deviceRuntime)
            .toCode(includes.source.getName(), nameExpressions);
    return recorded(flight, code);
  }

  static CompiledCode link(
      List<CompiledCode> units,
      CompileOptions options,
      CodeFormat format,
      Architecture architecture)
      throws CompileException {
    Object flight = Flight.beginCompilation();
    CompiledCode code =
        linkUnits(
                toolkitSetting(),
                CacheSettings.folder(options),
                CacheSettings.maxBytes(),
                units.stream().map(CompiledCode::getName).toArray(String[]::new),
                units.stream().map(unit -> unit.bytes).toArray(byte[][]::new),
                format.name(),
                architecture.suffix,
                options.values.allLinkerFlags().toArray(NO_STRINGS),
                options.values.deviceRuntime && format == CodeFormat.CUBIN)
            .toLinkedCode(units);
    return recorded(flight, code);
  }

  private static CompiledCode recorded(@Nullable Object flight, CompiledCode code) {
    Flight.endCompilation(flight, code.getName(), code.getFormat().name(), code.isFromCache());
    return code;
  }

  /** Throws IllegalArgumentException if the bytes are not an image. */
  static Contents contents(byte[] image) {
    NativeLibrary.load();
    return readImage(image);
  }

  private static @Nullable String toolkitSetting() {
    NativeLibrary.load();
    return Settings.get("toolkit").orElse(null);
  }

  private static native CudaToolkit findToolkit(@Nullable String toolkit)
      throws MissingToolkitException;

  private static native Output compileUnit(
      @Nullable String toolkit,
      @Nullable String cache,
      long cacheBytes,
      Includes includes,
      String name,
      String[] headers,
      String format,
      @Nullable String architecture,
      int capability,
      String[] includeFolders,
      String[] flags,
      String[] nameExpressions,
      boolean deviceRuntime)
      throws CompileException;

  private static native Output linkUnits(
      @Nullable String toolkit,
      @Nullable String cache,
      long cacheBytes,
      String[] names,
      byte[][] images,
      String format,
      String architecture,
      String[] flags,
      boolean deviceRuntime)
      throws CompileException;

  private static native Contents readImage(byte[] image);
}
