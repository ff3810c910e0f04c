package io.github.randomfeatures.cli;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Formats;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Shows a progress bar if standard error is a terminal, and otherwise logs a line every five seconds. */
final class TerminalProgress implements Progress, AutoCloseable {
    private static final int STEP_COUNT = 100;
    private static final int BAR_WIDTH = 78;
    private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Java cannot tell whether standard error is a terminal, so the launcher sets this property. */
    private final boolean isTerminal = Boolean.getBoolean("randfeat.terminal");

    private final PrintWriter log;
    private long lastLogNanos = System.nanoTime();
    private @Nullable ProgressBar bar;

    TerminalProgress(PrintWriter log) {
        this.log = log;
    }

    @Override
    public synchronized void update(String stage, double fraction) {
        long percent = Math.round(STEP_COUNT * fraction);
        if (isTerminal) {
            String taskName = Formats.escapeControlCharacters(stage);
            // The bar needs its own control sequences, which System.err would escape.
            if (bar == null || !bar.getTaskName().equals(taskName)) {
                close();
                bar = new ProgressBarBuilder()
                        .setTaskName(taskName)
                        .setInitialMax(STEP_COUNT)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(200)
                        .setConsumer(new ConsoleProgressBarConsumer(
                                new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
                                BAR_WIDTH))
                        .hideEta()
                        .clearDisplayOnFinish()
                        .build();
            }
            bar.stepTo(percent);
        } else if (System.nanoTime() - lastLogNanos > LOG_INTERVAL_NANOS) {
            lastLogNanos = System.nanoTime();
            log.println(stage + ": " + percent + "%");
        }
    }

    @Override
    public synchronized void close() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
    }
}
