package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.internal.jni.Settings;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.jita.conf.CudaEnvironment;
import org.nd4j.shade.guava.collect.Sets;
import org.nd4j.shade.guava.reflect.ClassPath;

/** Compares what programs can use, in both artifacts, with the checked-in listing. */
class PublicApiTest {
    private static final String INTERNAL = "io.nd4rs.internal.";

    @Test
    void nothingIsRemovedAndEachAdditionIsListed() throws IOException {
        Path listing = Path.of(System.getProperty("api.listing"));
        SortedSet<String> listed = new TreeSet<>(Files.readAllLines(listing));
        SortedSet<String> offered = offered();
        assertEquals(List.of(), List.copyOf(Sets.difference(listed, offered)), "Released programs may use these");
        if (Boolean.getBoolean("api.write")) {
            Files.writeString(listing, String.join("\n", offered) + "\n");
        } else {
            assertEquals(List.of(), List.copyOf(Sets.difference(offered, listed)), "Run ./dev :compat:test -PwriteApi");
        }
    }

    @Test
    void noSignatureNamesAnInternalClass() throws IOException {
        assertEquals(
                List.of(),
                offered().stream().filter(line -> line.contains(INTERNAL)).collect(Collectors.toList()));
    }

    private static SortedSet<String> offered() throws IOException {
        Stream<String> signatures = ClassPath.from(PublicApiTest.class.getClassLoader()).getAllClasses().stream()
                .filter(found -> isShipped(found) && !found.getName().startsWith(INTERNAL))
                .map(ClassPath.ClassInfo::load)
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .flatMap(PublicApiTest::describe);
        return Stream.concat(signatures, Settings.ALL.stream().map(name -> "-D" + name))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean isShipped(ClassPath.ClassInfo found) {
        String place = found.url().toString();
        return Stream.of(Nd4jRust.class, CudaEnvironment.class)
                .anyMatch(ours -> place.contains(
                        ours.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private static Stream<String> describe(Class<?> type) {
        Stream<String> supertypes = supertypes(type).map(supertype -> "is a " + supertype.getName());
        Stream<String> fields = Arrays.stream(type.getFields())
                .filter(PublicApiTest::isOurs)
                .map(field -> kind(field) + field.getName() + ": "
                        + field.getGenericType().getTypeName());
        Stream<String> constructors = Arrays.stream(type.getConstructors()).map(made -> "new" + parameters(made));
        Stream<String> methods = Arrays.stream(type.getMethods())
                .filter(method -> isOurs(method) && !method.isSynthetic())
                .map(method -> kind(method) + method.getName() + parameters(method) + ": "
                        + method.getGenericReturnType().getTypeName());
        Stream<String> openness = Modifier.isFinal(type.getModifiers()) ? Stream.of() : Stream.of("is not final");
        return Stream.of(Stream.of("is public"), openness, supertypes, fields, constructors, methods)
                .flatMap(lines -> lines)
                .map(line -> type.getName() + " " + line.replace("java.lang.", ""));
    }

    /** The nearest ones that a program may name, leaving out those that the JDK adds to its own classes. */
    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .filter(supertype -> supertype != Object.class)
                .flatMap(supertype ->
                        supertype.getName().startsWith(INTERNAL) ? supertypes(supertype) : Stream.of(supertype));
    }

    /** What a class inherits from another library goes with "is a". */
    private static boolean isOurs(Member member) {
        return Stream.of(Nd4jRust.class, CudaEnvironment.class).anyMatch(ours -> ours.getProtectionDomain()
                .equals(member.getDeclaringClass().getProtectionDomain()));
    }

    private static String kind(Member member) {
        return Modifier.isStatic(member.getModifiers()) ? "static " : "";
    }

    private static String parameters(Executable member) {
        String thrown = member.getExceptionTypes().length == 0 ? "" : " throws " + names(member.getExceptionTypes());
        return "(" + names(member.getGenericParameterTypes()) + (member.isVarArgs() ? "..." : "") + ")" + thrown;
    }

    private static String names(Type[] types) {
        return Arrays.stream(types).map(Type::getTypeName).collect(Collectors.joining(", "));
    }
}
