package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Text;
import java.io.File;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;

/** Draws the README's chart from the benchmark's results for real-size models, as docs/performance.md has them. */
public final class ChartPlugin implements Plugin<Project> {
    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(LifecyclePlugin.class);
        File manual = root.file("docs/performance.md");
        File chart = root.file("docs/speed-ups.svg");
        root.getTasks().register("drawChart", task -> {
            task.setDescription("Redraws the README's chart.");
            task.doLast(unused -> Text.write(chart, SpeedUpChart.draw(Text.read(manual))));
        });
        root.getTasks()
                .register(
                        "checkChart",
                        task -> task.doLast(unused -> {
                            if (!Text.read(chart).equals(SpeedUpChart.draw(Text.read(manual)))) {
                                throw new GradleException("The chart is out of date. Run ./dev drawChart");
                            }
                        }));
        LifecyclePlugin.include(root, "check", "checkChart");
    }
}
