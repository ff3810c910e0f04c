package io.github.randomfeatures.cli;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Column.DateOrder;
import io.github.randomfeatures.internal.BuildInfo;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.limits.PointLoss;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.Scaling;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.io.output.WriterOutputStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Exit status: 0 for success, 2 for bad input, 1 for anything else. */
@Command(
        name = "randfeat",
        description = "Random ReLU features with an SVM solved on top.",
        mixinStandardHelpOptions = true,
        versionProvider = Randfeat.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpAutoWidth = true)
public final class Randfeat {
    private static final int EXIT_INVALID_INPUT = 2;
    private static final Set<String> HELP_OPTIONS = Set.of("-h", "--help", "-V", "--version");
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            TrainCommand.class,
            EvaluateCommand.class,
            PredictCommand.class,
            UpdateCommand.class,
            SeparateCommand.class,
            CompareCommand.class,
            LimitsCommand.class);

    private Randfeat() {}

    public static void main(String[] args) throws IOException {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
        System.getProperties().putIfAbsent("java.awt.headless", "true");
        // The JDK disables Basic authentication to a proxy for HTTPS, which HTTPS_PROXY with a password needs.
        System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
        // System.out would swallow write errors.
        Writer out = new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8);
        Writer err = new OutputStreamWriter(new FileOutputStream(FileDescriptor.err), StandardCharsets.UTF_8);
        // Log lines and uncaught exceptions may also contain text from the data.
        OutputStream log = WriterOutputStream.builder()
                .setWriter(new EscapingWriter(err))
                .setCharset(StandardCharsets.UTF_8)
                .get();
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
        System.exit(run(out, err, args));
    }

    /** Runs one command and returns its exit status. Control characters in both streams are escaped. */
    static int run(Writer stdout, Writer stderr, String... args) {
        PrintWriter out = new PrintWriter(new EscapingWriter(stdout));
        PrintWriter err = new PrintWriter(new EscapingWriter(stderr), true);
        NativeLibraryLoader libraryLoader = new NativeLibraryLoader();
        List<Class<?>> selectedCommands = COMMANDS.stream()
                .filter(type -> args.length > 0
                        && type.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        if (!selectedCommands.isEmpty() && Arrays.stream(args).noneMatch(HELP_OPTIONS::contains)) {
            libraryLoader.start();
        }
        CommandLine commandLine = new CommandLine(new Randfeat());
        // Reflection on every command's options would add a tenth of a second.
        (selectedCommands.isEmpty() ? COMMANDS : selectedCommands).forEach(commandLine::addSubcommand);
        commandLine.addSubcommand(new CommandLine.HelpCommand());
        int status = commandLine
                .setOut(out)
                .setErr(err)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setExpandAtFiles(false)
                .registerConverter(ReadOptions.Task.class, createEnumConverter(ReadOptions.Task.values()))
                .registerConverter(ReadOptions.Format.class, createEnumConverter(ReadOptions.Format.values()))
                .registerConverter(DateOrder.class, createEnumConverter(DateOrder.values()))
                .registerConverter(Loss.class, createEnumConverter(Loss.values()))
                .registerConverter(AutoModel.Net.class, createEnumConverter(AutoModel.Net.values()))
                .registerConverter(PointLoss.class, createEnumConverter(PointLoss.values()))
                .registerConverter(Scaling.class, createEnumConverter(Scaling.values()))
                .setParameterExceptionHandler(Randfeat::handleUsageError)
                .setExecutionExceptionHandler(Randfeat::handleFailure)
                .setExecutionStrategy(parsed -> {
                    if (parsed.hasSubcommand()
                            && parsed.subcommand().commandSpec().userObject() instanceof TrainCommand train) {
                        train.startWarmUp();
                    }
                    libraryLoader.await();
                    return new CommandLine.RunLast().execute(parsed);
                })
                .execute(args);
        libraryLoader.await();
        if (out.checkError()) {
            err.println("randfeat: the output is incomplete: standard output was closed, or its disk is full");
            status = status == 0 ? CommandLine.ExitCode.SOFTWARE : status;
        }
        err.flush();
        return status;
    }

    /** Returns the command-line name of an enum constant: {@code SQUARED_HINGE} is {@code squared-hinge}. */
    static String formatEnum(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static <E extends Enum<E>> ITypeConverter<E> createEnumConverter(E[] constants) {
        List<String> names = Arrays.stream(constants).map(Randfeat::formatEnum).toList();
        return text -> {
            int index = names.indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
            if (index < 0) {
                throw new TypeConversionException("'" + text + "' is not one of " + String.join(", ", names));
            }
            return constants[index];
        };
    }

    private static int handleUsageError(ParameterException e, String[] arguments) {
        CommandLine command = e.getCommandLine();
        if (arguments.length == 0) {
            command.usage(command.getErr());
            return EXIT_INVALID_INPUT;
        }
        List<String> suggestions =
                e instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        command.getErr()
                .printf(
                        "randfeat: %s%s (see '%s --help')%n",
                        e.getMessage(),
                        suggestions.isEmpty() ? "" : "; did you mean " + String.join(" or ", suggestions) + "?",
                        command.getCommandSpec().qualifiedName());
        return EXIT_INVALID_INPUT;
    }

    private static int handleFailure(Exception e, CommandLine command, ParseResult parsed) throws Exception {
        if (e instanceof InvalidInputException) {
            command.getErr().println("randfeat: " + e.getMessage());
            return EXIT_INVALID_INPUT;
        }
        if (e instanceof IOException || e instanceof UncheckedIOException) {
            command.getErr().println("randfeat: " + (e instanceof IOException ? e : e.getCause()));
            return CommandLine.ExitCode.SOFTWARE;
        }
        throw e;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"randfeat " + BuildInfo.getVersion()};
        }
    }
}
