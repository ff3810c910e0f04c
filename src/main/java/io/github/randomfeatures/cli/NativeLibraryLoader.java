package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.dl4j.ConfigurationMapper;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.util.concurrent.Uninterruptibles;

/**
 * Loads the native libraries while the arguments are parsed, since both steps take most of a small job's time.
 *
 * <p>Two threads that load JavaCPP's classes at once can deadlock, so no command may start before {@link #await}.
 */
final class NativeLibraryLoader {
    private final Thread loader = new Thread(Nd4j::getBackend, "natives");

    void start() {
        loader.start();
    }

    /** Returns at once if loading was not started. */
    void await() {
        if (loader.isAlive()) {
            // Jackson's introspection of DL4J's classes needs no native library, so it overlaps with loading.
            ConfigurationMapper.getReader();
        }
        Uninterruptibles.joinUninterruptibly(loader);
    }
}
