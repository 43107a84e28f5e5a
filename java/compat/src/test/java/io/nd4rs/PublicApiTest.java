package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Settings;
import io.nd4rs.internal.profile.ProfileMXBean;
import io.nd4rs.onnx.OnnxModel;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.nd4j.jita.conf.CudaEnvironment;
import org.nd4j.shade.guava.collect.Sets;
import org.nd4j.shade.guava.reflect.ClassPath;

/** Keeps the listing equal to what the manual shows of the artifacts, so that no change to that goes unnoticed. */
class PublicApiTest {
    private static final String INTERNAL = "io.nd4rs.internal.";
    private static final Path LISTING = Path.of(System.getProperty("api.listing"));

    private static Manual manual;
    private static List<Class<?>> publicClasses;

    @BeforeAll
    static void read() throws IOException {
        manual = new Manual(LISTING.toAbsolutePath().getParent().getParent());
        publicClasses = ClassPath.from(PublicApiTest.class.getClassLoader()).getAllClasses().stream()
                .filter(found -> isShipped(found) && !found.getName().startsWith(INTERNAL))
                // Only DL4J names its helpers, which do not load without it.
                .filter(found -> !found.getName().startsWith("org.deeplearning4j.cuda."))
                .map(ClassPath.ClassInfo::load)
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .collect(Collectors.toList());
    }

    @Test
    void theListingIsWhatTheManualShows() throws IOException {
        SortedSet<String> listed = new TreeSet<>(Files.readAllLines(LISTING));
        SortedSet<String> shown = shown();
        assertEquals(
                List.of(),
                List.copyOf(Sets.difference(listed, shown)),
                "These have left the code or the manual. If users gain by that, delete their lines, and put the "
                        + "upgrade step in CHANGELOG.md");
        if (Boolean.getBoolean("api.write")) {
            Files.writeString(LISTING, String.join("\n", shown) + "\n");
        } else {
            assertEquals(List.of(), List.copyOf(Sets.difference(shown, listed)), "Run ./dev :compat:test -PwriteApi");
        }
    }

    @Test
    void whatTheManualShowsExists() {
        assertEquals(Set.copyOf(Settings.ALL), properties().collect(Collectors.toSet()));
        for (Class<?> type : publicClasses) {
            Set<String> members = Stream.<Member[]>of(type.getMethods(), type.getFields())
                    .flatMap(Arrays::stream)
                    .map(Member::getName)
                    .collect(Collectors.toSet());
            manual.qualifiedMembersOf(type)
                    .forEach(member -> assertTrue(members.contains(member), type.getName() + " has no " + member));
        }
    }

    @Test
    void shownSignaturesNameNoClassThatMayChange() {
        Stream<String> unshown =
                publicClasses.stream().filter(type -> !manual.shows(type)).map(Class::getName);
        String signatures = String.join("\n", shown());
        assertEquals(
                List.of(),
                Stream.concat(unshown, Stream.of(INTERNAL))
                        .filter(name -> Pattern.compile(Pattern.quote(name) + "\\b")
                                .matcher(signatures)
                                .find())
                        .collect(Collectors.toList()));
    }

    private static SortedSet<String> shown() {
        Stream<String> signatures = publicClasses.stream().filter(manual::shows).flatMap(PublicApiTest::describe);
        Stream<String> attributes = Arrays.stream(ProfileMXBean.class.getMethods())
                .map(getter -> getter.getName().substring("get".length()))
                .filter(attribute ->
                        manual.find("`(" + attribute + ")`").findAny().isPresent());
        return Stream.of(signatures, properties().map("-D"::concat), attributes.map("JMX attribute "::concat))
                .flatMap(lines -> lines)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Stream<String> properties() {
        return manual.find("(?:`|-D)(nd4rs\\.\\w+)");
    }

    /** The manual offers an old backend's class as a whole, and a main class as a command. */
    private static boolean isShown(Class<?> type, Member member) {
        boolean isOldBackends = type.getName().startsWith("org.nd4j.");
        String name = member instanceof Constructor ? "new " + type.getSimpleName() : member.getName();
        return isOldBackends || name.equals("main") || manual.shows(type, name);
    }

    private static boolean isShipped(ClassPath.ClassInfo found) {
        String place = found.url().toString();
        return Stream.of(Nd4jRust.class, CudaEnvironment.class, OnnxModel.class)
                .anyMatch(ours -> place.contains(
                        ours.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private static Stream<String> describe(Class<?> type) {
        Stream<String> supertypes = supertypes(type).map(supertype -> "is a " + supertype.getName());
        Stream<String> fields = Arrays.stream(type.getFields())
                .filter(field -> isOurs(field) && isShown(type, field))
                .map(field -> kind(field) + field.getName() + ": "
                        + field.getGenericType().getTypeName());
        Stream<String> constructors = Arrays.stream(type.getConstructors())
                .filter(made -> isShown(type, made))
                .map(made -> "new" + parameters(made));
        Stream<String> methods = Arrays.stream(type.getMethods())
                .filter(method -> isOurs(method) && !method.isSynthetic() && isShown(type, method))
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
        return Stream.of(Nd4jRust.class, CudaEnvironment.class, OnnxModel.class)
                .anyMatch(ours -> ours.getProtectionDomain()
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
