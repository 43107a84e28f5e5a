package io.nd4rs.internal.profile;

import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;

/** Offers the profile through JMX. */
final class ProfileBean {
    private static final String NAME = "io.nd4rs:type=Profile";

    private ProfileBean() {}

    /** Each class loader has a backend of its own, so those after the first are numbered. */
    static void register(Profile profile) {
        int copy = 1;
        while (!registerAs(copy == 1 ? NAME : NAME + ",copy=" + copy, profile)) {
            copy++;
        }
    }

    private static boolean registerAs(String name, Profile profile) {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(profile, new ObjectName(name));
            return true;
        } catch (InstanceAlreadyExistsException e) {
            return false;
        } catch (JMException e) {
            throw new IllegalStateException("Cannot register " + name, e);
        }
    }
}
