package io.nd4rs.internal.memory;

import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.abstracts.DummyWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.DebugMode;
import org.nd4j.linalg.api.memory.provider.BasicWorkspaceManager;

/** Makes each thread's workspaces. */
public final class RustWorkspaceManager extends BasicWorkspaceManager {
    /** Read on every allocation, for which the base class would take a lock. */
    private volatile DebugMode mode = DebugMode.DISABLED;

    public RustWorkspaceManager() {
        backingMap = new PerThread<>();
    }

    @Override
    public DebugMode getDebugMode() {
        return mode;
    }

    @Override
    public void setDebugMode(DebugMode newMode) {
        mode = newMode == null ? DebugMode.DISABLED : newMode;
    }

    @Override
    public MemoryWorkspace createNewWorkspace() {
        return createNewWorkspace(defaultConfiguration);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration) {
        return createNewWorkspace(configuration, MemoryWorkspace.DEFAULT_ID);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration, String id, Integer device) {
        return createNewWorkspace(configuration, id);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration, String id) {
        MemoryWorkspace workspace =
                mode == DebugMode.BYPASS_EVERYTHING ? new DummyWorkspace() : new RustWorkspace(configuration, id);
        setWorkspaceForCurrentThread(workspace, id);
        return workspace;
    }

    @Override
    public MemoryWorkspace getWorkspaceForCurrentThread(WorkspaceConfiguration configuration, String id) {
        ensureThreadExistense();
        MemoryWorkspace existing = backingMap.get().get(id);
        return existing != null ? existing : createNewWorkspace(configuration, id);
    }

    /** A dead thread's workspaces need no watching: their storages are collected like any other. */
    @Override
    protected void pickReference(MemoryWorkspace workspace) {}
}
