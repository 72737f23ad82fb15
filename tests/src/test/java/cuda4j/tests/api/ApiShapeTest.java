package cuda4j.tests.api;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaJitTarget;
import com.ibm.cuda.CudaLinker;
import com.ibm.cuda.CudaModule;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Programs compiled against OpenJ9's classes find every member they expect in ours. */
class ApiShapeTest {
  @Test
  void everyOriginalMemberIsThere() throws Exception {
    List<String> missing = new ArrayList<>();
    List<String> members = List.of();
    Class<?> type = Object.class;
    int types = 0;
    for (String line : Ptx.resource("original-api.txt").lines().skip(1).toList()) {
      if (!line.startsWith(" ")) {
        List<String> words = List.of(line.split(" ", -1));
        type = Class.forName("com.ibm.cuda." + words.get(0));
        members = members(type);
        assertTrue(traits(type).containsAll(words.subList(1, words.size())), line);
        assertEquals(words.contains("final"), Modifier.isFinal(type.getModifiers()), line);
        assertTrue(Modifier.isPublic(type.getModifiers()), line);
        types++;
      } else if (!members.contains(line.strip())) {
        missing.add(type.getSimpleName() + ":" + line);
      }
    }
    assertEquals(List.of(), missing);
    assertEquals(27, types);
  }

  @Test
  void modulesAndLinkersAreAutoCloseable() {
    assertTrue(AutoCloseable.class.isAssignableFrom(CudaModule.class));
    assertTrue(AutoCloseable.class.isAssignableFrom(CudaLinker.class));
  }

  @Test
  void laterTargetsFollowTheOriginalOnes() {
    for (int target : new int[] {50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120}) {
      assertTrue(CudaJitTarget.valueOf("Compute" + target).compareTo(CudaJitTarget.Compute35) > 0);
    }
  }

  private static List<String> traits(Class<?> type) {
    List<String> traits = new ArrayList<>(List.of("final"));
    Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
        .forEach(parent -> traits.add(parent.getSimpleName()));
    return traits;
  }

  private static List<String> members(Class<?> type) throws Exception {
    List<String> members = new ArrayList<>();
    for (Field field : type.getFields()) {
      members.add(describe(field));
    }
    Stream.<Executable[]>of(type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Arrays::stream)
        .filter(member -> (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
        .forEach(member -> members.add(describe(member)));
    return members;
  }

  @SuppressWarnings("EnumOrdinal") // The order is what is being checked.
  private static String describe(Field field) throws Exception {
    if (field.isEnumConstant()) {
      return field.getName() + "#" + ((Enum<?>) field.get(null)).ordinal();
    }
    return modifiers(field).equals("static final ")
        ? field.getName() + "=" + field.get(null)
        : modifiers(field) + field.getType().getSimpleName() + " " + field.getName();
  }

  private static String describe(Executable member) {
    String name =
        member instanceof Method method
            ? method.getReturnType().getSimpleName() + " " + method.getName()
            : member.getDeclaringClass().getSimpleName();
    String parameters = names(member.getParameterTypes());
    String thrown = names(member.getExceptionTypes());
    return modifiers(member)
        + name
        + ("(" + (member.isVarArgs() ? parameters.replace("[]", "...") : parameters) + ")")
        + (thrown.isEmpty() ? "" : " ! " + thrown);
  }

  private static String modifiers(Member member) {
    int shown = member.getModifiers() & (Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL);
    return shown == 0 ? "" : Modifier.toString(shown) + " ";
  }

  private static String names(Class<?>[] types) {
    return Arrays.stream(types).map(Class::getSimpleName).collect(joining(", "));
  }
}
