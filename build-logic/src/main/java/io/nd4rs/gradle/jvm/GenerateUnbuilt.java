package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.Text;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.TaskAction;

/**
 * Some of ND4J's interfaces are far wider than what is built. For each, this generates a base class whose every method
 * throws an exception that names it; our classes extend those and override what works.
 */
public abstract class GenerateUnbuilt extends DefaultTask {
    private static final String PACKAGE = "io.nd4rs.internal.unbuilt";

    private static final String CLASS =
            """
            package %s;

            /** Every method throws an exception that names it. */
            @SuppressWarnings({"rawtypes", "deprecation", "overrides"})
            public abstract class Unbuilt%s implements %s {
            %s}
            """;

    private static final String METHOD =
            """
                @Override
                public %1$s %2$s(%3$s) {
                    throw Unbuilt.feature("%4$s.%2$s");
                }
            """;

    @Input
    public abstract ListProperty<String> getInterfaces();

    /** Where the interfaces are. */
    @Classpath
    public abstract ConfigurableFileCollection getClasspath();

    @OutputDirectory
    public abstract DirectoryProperty getSources();

    @TaskAction
    public void generate() throws IOException, ClassNotFoundException {
        List<URL> jars = new ArrayList<>();
        for (File jar : getClasspath()) {
            jars.add(jar.toURI().toURL());
        }
        File folder = getSources().dir(PACKAGE.replace('.', '/')).get().getAsFile();
        try (URLClassLoader loader =
                new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            for (String name : getInterfaces().get()) {
                Class<?> type = Class.forName(name, false, loader);
                Text.write(new File(folder, "Unbuilt" + type.getSimpleName() + ".java"), baseClass(type));
            }
        }
    }

    private static String baseClass(Class<?> type) {
        String methods = Stream.of(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .map(method -> refusal(type, method))
                .sorted()
                .collect(Collectors.joining("\n"));
        return CLASS.formatted(PACKAGE, type.getSimpleName(), type.getName(), methods);
    }

    private static String refusal(Class<?> type, Method method) {
        Class<?>[] types = method.getParameterTypes();
        String parameters = IntStream.range(0, types.length)
                .mapToObj(i -> types[i].getCanonicalName() + " a" + i)
                .collect(Collectors.joining(", "));
        String result = method.getReturnType().getCanonicalName();
        return METHOD.formatted(result, method.getName(), parameters, type.getSimpleName());
    }
}
