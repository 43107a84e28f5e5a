package org.nd4j.jita.allocator.enums;

/** Where a buffer's memory is. */
public enum AllocationStatus {
    UNDEFINED,
    HOST,
    DEVICE,
    DELAYED,
    DEALLOCATED,
    CONSTANT
}
