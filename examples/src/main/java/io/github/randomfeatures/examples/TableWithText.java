package io.github.randomfeatures.examples;

import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.FittedModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/** Classifies support tickets by a column of free text and a column of numbers together. */
public final class TableWithText {
    private static final List<String> OPENINGS =
            List.of("Hello there", "Dear team", "Sorry to bother you", "Good morning");
    private static final List<String> SUBJECTS =
            List.of("the invoice page", "our dashboard", "the mobile app", "the export");
    private static final List<String> FAULTS = List.of("crashes at once", "has stopped working", "is losing data");
    private static final List<String> REMARKS = List.of("could use a dark theme", "has a typo", "looks great now");

    private TableWithText() {}

    public static void main(String[] args) throws IOException {
        Path file = Files.createTempFile("tickets", ".csv");
        try {
            Files.write(file, generateTickets());

            // The message column is detected as free text. ReadOptions.text would name it explicitly.
            DataSource tickets = DataFiles.open(file, ReadOptions.defaults().label("priority"));
            tickets.notes().forEach(System.out::println);
            FittedModel model = AutoModel.defaults().fit(tickets);
            FittedModel.Estimate estimate = Objects.requireNonNull(model.estimate());
            System.out.println("Held-out accuracy: " + ((Metrics.Classification) estimate.metrics()).accuracy());

            Predictor predictor = Predictor.of(model.network());
            for (String message : List.of("Hi, the export has STOPPED working!", "Hi, the export has a typo.")) {
                for (int userCount : new int[] {10, 180}) {
                    String priority = predictor
                            .predict(Map.of("message", message, "users", userCount))
                            .label();
                    System.out.println(message + " (" + userCount + " users): " + priority);
                }
            }
        } finally {
            Files.delete(file);
        }
    }

    /** A ticket is urgent if it reports a fault that affects more than 50 users. */
    private static List<String> generateTickets() {
        Random random = new Random(1);
        List<String> lines = new ArrayList<>(List.of("message,users,priority"));
        for (int row = 0; row < 600; row++) {
            boolean isFault = random.nextBoolean();
            int userCount = 1 + random.nextInt(200);
            String message = String.join(
                    " ",
                    pickPhrase(OPENINGS, random),
                    pickPhrase(SUBJECTS, random),
                    pickPhrase(isFault ? FAULTS : REMARKS, random));
            lines.add(message + "," + userCount + "," + (isFault && userCount > 50 ? "urgent" : "normal"));
        }
        return lines;
    }

    private static String pickPhrase(List<String> phrases, Random random) {
        return phrases.get(random.nextInt(phrases.size()));
    }
}
