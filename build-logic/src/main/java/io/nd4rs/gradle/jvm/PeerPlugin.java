package io.nd4rs.gradle.jvm;

import org.gradle.api.Plugin;
import org.gradle.api.Project;

/** Gives a module the {@link Peer} extension. */
public final class PeerPlugin implements Plugin<Project> {
    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        module.getExtensions().add("nd4jNative", new Peer(module));
    }
}
