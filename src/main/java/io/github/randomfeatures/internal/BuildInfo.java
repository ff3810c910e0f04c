package io.github.randomfeatures.internal;

import java.util.ResourceBundle;

/** Properties that Maven writes into the jar. */
public final class BuildInfo {
    private BuildInfo() {}

    public static String getVersion() {
        return getProperty("version");
    }

    /** Returns the version of Deeplearning4j that this library was built against. */
    public static String getDl4jVersion() {
        return getProperty("dl4j");
    }

    private static String getProperty(String name) {
        return ResourceBundle.getBundle("io.github.randomfeatures.build").getString(name);
    }
}
