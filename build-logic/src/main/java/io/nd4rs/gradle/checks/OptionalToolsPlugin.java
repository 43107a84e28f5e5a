package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.Needs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.execution.TaskExecutionGraph;
import org.gradle.api.flow.FlowAction;
import org.gradle.api.flow.FlowParameters;
import org.gradle.api.flow.FlowProviders;
import org.gradle.api.flow.FlowScope;
import org.gradle.api.logging.Logging;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;

/**
 * Lets `check`, `quick` and `format` go without the tasks whose {@link Needs} are unmet, and lists those at the end.
 * With -PmandatoryTools, or in any other command, they fail.
 */
public abstract class OptionalToolsPlugin implements Plugin<Project> {
    @Inject
    protected abstract FlowScope getFlow();

    @Inject
    protected abstract FlowProviders getFlowProviders();

    @Override
    public void apply(Project root) {
        if (!root.getProviders().gradleProperty("mandatoryTools").isPresent()) {
            root.getGradle().getTaskGraph().whenReady(this::leaveOutUnmet);
        }
    }

    private void leaveOutUnmet(TaskExecutionGraph graph) {
        List<String> names = graph.getAllTasks().stream().map(Task::getName).toList();
        if (Stream.of("check", "quick", "format").noneMatch(names::contains) || names.contains("checkAll")) {
            return;
        }
        // A task comes after those that it depends on.
        Map<Task, String> lacking = new LinkedHashMap<>();
        for (Task task : graph.getAllTasks()) {
            Optional<String> inherited = graph.getDependencies(task).stream()
                    .filter(lacking::containsKey)
                    .map(lacking::get)
                    .findFirst();
            if (!task.getActions().isEmpty()) {
                inherited.or(() -> Needs.unmetOf(task)).ifPresent(program -> lacking.put(task, program));
            }
        }
        StringBuilder report = new StringBuilder();
        lacking.forEach((task, program) -> {
            task.setEnabled(false);
            boolean isMeans = lacking.keySet().stream()
                    .anyMatch(other -> graph.getDependencies(other).contains(task));
            if (!isMeans) {
                report.append(String.format("%n  %s, which needs %s", task.getPath(), program));
            }
        });
        if (!lacking.isEmpty()) {
            // Deriving the text from the build's result holds it back until the end.
            getFlow().always(Report.class, spec -> spec.getParameters()
                    .getText()
                    .set(getFlowProviders().getBuildWorkResult().map(unused -> "Not run:" + report)));
        }
    }

    public static class Report implements FlowAction<Report.Parameters> {
        public interface Parameters extends FlowParameters {
            @Input
            Property<String> getText();
        }

        @Override
        public void execute(Parameters parameters) {
            Logging.getLogger(Report.class).quiet("\n{}", parameters.getText().get());
        }
    }
}
